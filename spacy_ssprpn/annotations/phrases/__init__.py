"""Finds the phrases of a tree, their heads and clauses, and cuts a sentence into pieces."""
