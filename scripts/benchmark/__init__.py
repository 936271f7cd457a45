"""Speed and memory on one core, each figure beside its peer's from the same run."""
