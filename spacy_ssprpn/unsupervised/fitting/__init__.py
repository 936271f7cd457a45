"""Make batches, and keep a GPU busy with the training steps of small networks."""
