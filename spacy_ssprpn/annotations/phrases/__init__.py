"""Finds the phrases of a tree, their heads and clauses, and splits sentences between phrases."""
