"""Inference of quantised models on a processor: int8 products and threads."""
