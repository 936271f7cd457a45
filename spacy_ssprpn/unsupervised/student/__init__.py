"""Trains the final parser on the trees of the vote, on a few gold trees, or on a treebank."""
