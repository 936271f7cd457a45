"""What each of ADUT's transformations gains and costs."""
