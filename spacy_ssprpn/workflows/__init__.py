"""Training, evaluating and timing whole pipelines: the work behind the commands."""
