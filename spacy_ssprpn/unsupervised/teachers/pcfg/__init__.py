"""Induces trees with a neural PCFG, guided by punctuation, chunks and a pretrained encoder."""
