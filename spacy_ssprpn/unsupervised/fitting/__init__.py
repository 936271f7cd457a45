"""Makes batches, and keeps a GPU busy with the training steps of small networks."""
