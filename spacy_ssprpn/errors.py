"""Defines the errors whose message is written for the user, and names the cause and the remedy."""

from pathlib import Path


class SsprpnError(Exception):
    """All our errors derive from this one. The command line prints them without a traceback."""


class InputError(SsprpnError, ValueError):
    """A corpus or text file is missing or cannot be read."""

    @classmethod
    def at(cls, path: str | Path, line: int, problem: str) -> "InputError":
        return cls(f"{path}:{line}: {problem}")


class ModelError(SsprpnError, ValueError):
    """Stored weights or lexicons are missing, corrupt or from a newer release."""


class SettingError(SsprpnError, ValueError):
    """A setting has a value that cannot work."""


class AnnotationError(SsprpnError, ValueError):
    """A Doc lacks the requested analysis, or has changed under it."""


class PatternError(SsprpnError, ValueError):
    """A search pattern cannot be read."""
