"""Where words and sentences start: a tokeniser, a small learned model, and rules."""
