"""Stores analyses in spaCy Docs, reads them back, and derives answers from them."""
