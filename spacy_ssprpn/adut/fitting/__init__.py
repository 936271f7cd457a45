"""Building what ADUT reads at run time: the lexicon, and the profile of a base."""
