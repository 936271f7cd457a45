"""The lexicon knows English word forms, and looks words up in PropBank, VerbNet and WordNet."""
