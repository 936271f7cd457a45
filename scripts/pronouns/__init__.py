"""Trains and scores the pronoun resolver."""
