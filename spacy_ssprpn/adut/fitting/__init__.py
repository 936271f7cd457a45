"""Fits the profile of a base: its counts, learned rules, gate and pooling."""
