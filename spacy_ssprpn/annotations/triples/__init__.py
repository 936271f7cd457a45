"""Rules turn a sentence into triples of subject, relation and object, with one fact in each."""
