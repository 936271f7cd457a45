"""Between spaCy Docs and plain data: finding sentences, storing analyses and reading them."""
