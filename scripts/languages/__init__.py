"""These scripts make the training data of the multilingual model, and measure it."""
