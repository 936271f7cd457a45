"""Inference of quantised models on a processor: int8 products, fused loops and threads."""
