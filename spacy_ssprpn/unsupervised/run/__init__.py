"""Take a config through the stages of a run, and keep their results in one folder."""
