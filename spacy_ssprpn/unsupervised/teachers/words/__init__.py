"""Turns the words of a text into the arrays that the PCFG and the boundary model read."""
