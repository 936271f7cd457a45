"""PropBank, VerbNet, WordNet and word clusters, as the bundled tables hold them."""
