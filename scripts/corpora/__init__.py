"""The public corpora: fetching them, their own quirks, and what `prepare` makes of them."""
