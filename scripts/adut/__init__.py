"""These scripts compile ADUT's lexicon, and report what ADUT gains."""
