"""Adapts a trained pipeline to a few corrected sentences."""
