"""These modules join the models to spaCy: batches, devices, sharing, training and saving."""
