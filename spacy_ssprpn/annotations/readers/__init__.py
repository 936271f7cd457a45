"""Readers turn treebanks and other annotated files into sentences."""
