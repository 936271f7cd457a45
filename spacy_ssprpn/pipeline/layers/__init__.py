"""These torch layers are the parts that the encoders and heads are built of."""
