"""These modules hold what all models share: encoding, batching, optimising and storage."""
