"""Finds the noun phrase that each third-person pronoun stands for."""
