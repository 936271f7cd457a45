"""Searches trees with Tregex patterns."""
