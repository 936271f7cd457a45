"""Finds a text's words and sentences, with a tokeniser, a small learned model and rules."""
