"""Rules read events off a tree and its frames: who did what, and whether it happened."""
