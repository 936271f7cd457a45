"""These modules read the text that is to be analysed, and the results of earlier runs."""
