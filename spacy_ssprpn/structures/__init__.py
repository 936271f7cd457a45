"""Trees, frames and sentences are plain data here. Offsets count words, and ends are exclusive."""
