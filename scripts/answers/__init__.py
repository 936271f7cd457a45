"""How right and how quick the events, triples and heads are."""
