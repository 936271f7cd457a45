"""This package reshapes gold sentences into constructions that the treebank has too few of."""
