"""Checks that a device gives the values that the CPU gives, and times it."""
