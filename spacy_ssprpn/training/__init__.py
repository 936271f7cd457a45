"""The resumable training loop, free of spaCy."""
