"""Networks that score spans, gaps and roles from an encoder's vectors."""
