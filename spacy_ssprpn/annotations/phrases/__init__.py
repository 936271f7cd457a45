"""Rules find the heads and clauses of a tree, and cut it into pieces."""
