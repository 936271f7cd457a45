"""Tregex patterns over trees. Importing NLTK is slow, so this package is imported on first use."""
