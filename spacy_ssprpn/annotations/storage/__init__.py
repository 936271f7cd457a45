"""Keeps each sentence's analyses in `Doc.user_data`, where spaCy saves, cuts and joins them."""
