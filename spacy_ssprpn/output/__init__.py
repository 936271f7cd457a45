"""Showing and writing analyses."""
