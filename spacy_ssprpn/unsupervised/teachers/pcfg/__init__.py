"""A neural PCFG, and the chunker that guides it."""
