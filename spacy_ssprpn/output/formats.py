"""Lists the output formats of all commands. It imports nothing heavy, since `--help` uses it."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from ..errors import SettingError


class Format(NamedTuple):
    """Describes an output format. `table` names its rows in `tables.TABLES`, if it has rows."""

    endings: tuple[str, ...]
    explains: bool = False
    styles_trees: bool = False
    table: str | None = None
    is_binary: bool = False


# `writers.choose_writer` has a writer for each of these that is not a table.
FORMATS = {
    "readable": Format((".txt", ".text", ".out", ".log", ""), explains=True, styles_trees=True),
    "brackets": Format((".mrg", ".ptb", ".penn", ".psd", ".tree", ".trees"), styles_trees=True),
    "jsonl": Format((".jsonl", ".ndjson"), explains=True),
    "json": Format((".json",), explains=True),
    "csv": Format((".csv",), table="events"),
    "tsv": Format((".tsv",), table="events"),
    "xlsx": Format((".xlsx",), table="events", is_binary=True),
    "triples": Format((".triples",), table="triples"),
    "participants": Format((".participants",), table="participants"),
    "frames": Format((".frames",), table="frames"),
    "marked": Format((".marked",)),
    "conll": Format((".conll",)),
    "spacy": Format((".spacy",), is_binary=True),
    "html": Format((".html", ".htm"), explains=True),
    "svg": Format((".svg",)),
}
# Any table can be written in each of these. `sheets.table_writer` does it.
TABLE_FILES = ("tsv", "csv", "xlsx", "jsonl", "json", "html")
# These endings promise formats that no command writes.
_NOT_WRITTEN = """.7z .bmp .bz2 .conllu .db .doc .docx .eps .epub .feather .gif .gz .jpeg .jpg .md
.ods .odt .parquet .pdf .pickle .pkl .png .pptx .rtf .sqlite .srt .tar .tex .tiff .toml .vtt .webp
.xls .xlsb .xlsm .xml .xz .yaml .yml .zip .zst""".split()


def format_for(output: Path | None, able: Collection[str], default: str) -> str:
    """Return the format for the output's file extension, which must be one of those in `able`.

    An extension that implies no format, such as .txt or .out, gets the `default`.
    """
    ending = output.suffix.lower() if output else ""
    said = _format_of_ending(ending)
    if said is not None and said in able:
        return said
    is_free = said is None and ending not in _NOT_WRITTEN or not ending
    if is_free or (said == "readable" and not FORMATS[default].is_binary):
        return default
    known = ", ".join(FORMATS[name].endings[0] for name in able)
    raise SettingError(f"{output}: this output cannot be a {ending} file; end its name in {known}")


def choose_format(
    name: str | None, output: Path | None, explain: bool, styled: bool = False
) -> tuple[str, str]:
    """Return the format of `annotate`, by its name or the output's, and the kind of file for it.

    The two differ only for a table such as "triples", which can go into any of `TABLE_FILES`.
    """
    ending = output.suffix.lower() if output else ""
    name = name or _format_of_ending(ending)
    if name is None:
        known = " ".join(entry.endings[0] for entry in FORMATS.values())
        raise SettingError(f"{output}: no format ends in {ending}; use {known}, or give --format")
    if explain and not FORMATS[name].explains:
        able = ", ".join(key for key, entry in FORMATS.items() if entry.explains)
        raise SettingError(f"--explain needs one of these formats: {able}")
    if styled and not FORMATS[name].styles_trees:
        able = ", ".join(key for key, entry in FORMATS.items() if entry.styles_trees)
        raise SettingError(f"--functions, --binary and --root need one of these formats: {able}")
    if FORMATS[name].table != name:
        return name, format_for(output, [name], name)
    kind = format_for(output, [name, *TABLE_FILES], name)
    return name, "tsv" if kind == name else kind


def _format_of_ending(ending: str) -> str | None:
    return next((name for name, entry in FORMATS.items() if ending in entry.endings), None)
