"""Reads treebanks and corrected output as sentences, and checks them for typos."""
