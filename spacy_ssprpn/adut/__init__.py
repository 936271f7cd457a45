"""ADUT adapts the text to a frozen role labeller, and then votes (Kundu and Roth 2011)."""
