"""These scripts train the factuality head, and score and time the events, triples and heads."""
