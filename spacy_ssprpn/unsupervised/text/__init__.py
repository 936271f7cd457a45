"""Stores the training text, and presents its sentences to the teachers."""
