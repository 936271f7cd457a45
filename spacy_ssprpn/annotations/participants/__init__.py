"""Says who takes part in an event, by name where a pronoun stands for one, and in which way."""
