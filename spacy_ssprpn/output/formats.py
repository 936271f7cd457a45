"""The table of output formats. It imports nothing heavy, since `--help` lists it."""

from pathlib import Path
from typing import NamedTuple

from ..errors import SettingError


class Format(NamedTuple):
    endings: tuple[str, ...]
    explains: bool = False
    styles_trees: bool = False
    is_table: bool = False


# `writers.choose_writer` has a function for each of these names.
FORMATS = {
    "readable": Format((".txt", ".text", ".out", ".log", ""), explains=True, styles_trees=True),
    "brackets": Format((".mrg", ".ptb", ".penn", ".psd", ".tree", ".trees"), styles_trees=True),
    "jsonl": Format((".jsonl", ".ndjson"), explains=True),
    "json": Format((".json",), explains=True),
    "csv": Format((".csv",), is_table=True),
    "tsv": Format((".tsv",), is_table=True),
    "triples": Format((".triples",), is_table=True),
    "conll": Format((".conll",)),
    "spacy": Format((".spacy",)),
    "html": Format((".html", ".htm"), explains=True),
}


def choose_format(
    name: str | None, output: Path | None, explain: bool, styled: bool = False
) -> str:
    """The format that is named, else the one that the output's ending stands for."""
    ending = output.suffix.lower() if output else ""
    name = name or next((key for key, entry in FORMATS.items() if ending in entry.endings), None)
    if name is None:
        known = " ".join(entry.endings[0] for entry in FORMATS.values())
        raise SettingError(f"{output}: no format ends in {ending}; use {known}, or give --format")
    if explain and not FORMATS[name].explains:
        able = ", ".join(key for key, entry in FORMATS.items() if entry.explains)
        raise SettingError(f"--explain needs one of these formats: {able}")
    if styled and not FORMATS[name].styles_trees:
        able = ", ".join(key for key, entry in FORMATS.items() if entry.styles_trees)
        raise SettingError(f"--functions, --binary and --root need one of these formats: {able}")
    return name


def delimiter_for(output: Path | None) -> str:
    """Of a table that has no format of its own for each delimiter."""
    return "," if output and output.suffix.lower() == ".csv" else "\t"
