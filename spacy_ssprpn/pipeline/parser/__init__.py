"""The constituency parser scores spans and syntactic distances, and decodes trees from them."""
