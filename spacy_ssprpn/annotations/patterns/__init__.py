"""This package searches trees with Tregex patterns."""
