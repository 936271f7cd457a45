"""English words to their lemmas and back, by rules and whatever words the caller knows."""
