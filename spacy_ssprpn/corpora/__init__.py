"""Readers from corpus files to Sentences, and the public corpora that the workflows use."""
