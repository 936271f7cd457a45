"""A model of where punctuation could stand."""
