"""Showing and writing analyses, and reading the text that `spacy-ssprpn annotate` is given."""
