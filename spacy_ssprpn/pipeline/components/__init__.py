"""Thin adapters between spaCy pipelines and the models."""
