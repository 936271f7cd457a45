"""This package adapts a trained pipeline to a few corrected sentences."""
