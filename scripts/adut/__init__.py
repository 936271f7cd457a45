"""These scripts build ADUT's tables, and measure it."""
