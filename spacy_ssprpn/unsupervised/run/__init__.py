"""Takes a config through the stages of a run, and keeps their results in one folder."""
