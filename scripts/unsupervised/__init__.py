"""Score each stage of a raw-text run against gold trees."""
