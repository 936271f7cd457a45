"""Store the training text, and present its sentences to the teachers."""
