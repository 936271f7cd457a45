"""Teaching the boundary model from known sentences, laid out in the ways that people write."""
