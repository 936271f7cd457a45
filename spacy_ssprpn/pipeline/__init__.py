"""The pipeline finds sentences, and gives each a tree and frames."""
