"""ADUT (Kundu and Roth, 2011): adapt the text to a frozen role labeller, then vote."""
