"""Ablations, reports and benchmarks. No component or training command needs them."""
