"""Networks that give each word a vector."""
