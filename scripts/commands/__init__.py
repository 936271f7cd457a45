"""Each module adds the commands of its own `app` to `python -m scripts`."""
