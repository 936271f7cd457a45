"""These modules run a pipeline over files, for `annotate` and `search`."""
