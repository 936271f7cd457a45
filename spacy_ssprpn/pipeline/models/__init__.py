"""Networks with their label sets and storage: words in, trees or scored spans out."""
