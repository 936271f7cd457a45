"""Trains the boundary model on known sentences, laid out in the ways that people write."""
