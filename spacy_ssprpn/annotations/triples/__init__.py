"""Extracts (subject, relation, object) triples from a sentence by rule, with one fact in each."""
