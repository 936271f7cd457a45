"""These modules show analyses, and write them to files."""
