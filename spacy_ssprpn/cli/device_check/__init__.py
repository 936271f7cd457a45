"""Whether a device gives the CPU's values, and how fast. It needs no download or corpus."""
