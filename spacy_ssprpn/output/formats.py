"""The table of output formats. It imports nothing heavy, since `--help` lists it."""

from pathlib import Path
from typing import NamedTuple

from ..errors import SettingError


class Format(NamedTuple):
    endings: tuple[str, ...]
    explains: bool = False


# `writers.WRITERS` has a function under each of these names.
FORMATS = {
    "readable": Format((".txt", ".text", ".out", ".log", ""), explains=True),
    "brackets": Format((".mrg", ".ptb", ".penn", ".psd", ".tree", ".trees")),
    "jsonl": Format((".jsonl", ".ndjson"), explains=True),
    "json": Format((".json",), explains=True),
    "conll": Format((".conll",)),
    "spacy": Format((".spacy",)),
    "html": Format((".html", ".htm"), explains=True),
}


def choose_format(name: str | None, output: Path | None, explain: bool) -> str:
    """The format that is named, else the one that the output's ending stands for."""
    ending = output.suffix.lower() if output else ""
    name = name or next((key for key, entry in FORMATS.items() if ending in entry.endings), None)
    if name is None:
        known = " ".join(entry.endings[0] for entry in FORMATS.values())
        raise SettingError(f"{output}: no format ends in {ending}; use {known}, or give --format")
    if explain and not FORMATS[name].explains:
        able = ", ".join(key for key, entry in FORMATS.items() if entry.explains)
        raise SettingError(f"--explain needs one of these formats: {able}")
    return name
