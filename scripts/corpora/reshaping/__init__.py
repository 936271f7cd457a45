"""Gold sentences reshaped into constructions that the treebank has too few of."""
