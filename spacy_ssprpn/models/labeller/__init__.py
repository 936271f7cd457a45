"""The base role labeller: `scores` from an encoder's states, their `loss`, and `decode`."""

from .model import Labeller

__all__ = ["Labeller"]
