"""Trees, frames and sentences as plain data. Offsets count words and ends are exclusive."""
