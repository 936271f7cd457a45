"""These modules label sentences with a teacher, for a smaller model to learn from."""
