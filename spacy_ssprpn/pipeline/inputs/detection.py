"""Tells an input's format from its name or first bytes, and refuses what cannot be read."""

import csv
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from ...annotations.readers import formats as corpora
from ...errors import InputError
from .passages import READERS
from .tables import SEPARATORS

FORMAT_OF_ENDING = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **{f".{name}": name for name in ("conllu", "csv", "tsv", "xlsx", "srt", "vtt", "spacy")},
}
# For each kind of file that is not read, how to get its text.
_REMEDIES = {
    (".pdf",): "get its text with `pdftotext FILE.pdf`, which writes FILE.txt",
    (".docx", ".odt", ".rtf", ".epub"): "get its text with `pandoc FILE -t plain -o FILE.txt`",
    (".doc",): "open it in Word, and save it as plain text in UTF-8",
    (".xls", ".ods"): "save it as .xlsx or .csv",
    (".xml",): "export its text, or pass --input-format html to drop its tags",
}
# What a file or stream is, if it starts like this and has no telling name.
_STARTS = {
    "jsonl": r"""(\[\s*)?(\{\s*("[^"]*"\s*:|$)|(?<=\[)\s*\Z|(?<=\[)\]\s*\Z)""",
    "html": r"(?i:<!doctype html|<html\b)",
    "vtt": r"WEBVTT\b",
    "srt": r"\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->",
    ".pdf": r"%PDF-\d",
    ".rtf": r"\{\\rtf",
    ".marked": r"(#.*\n)*(version: \d+\s+)?words: .*\n\s*(tree|frame):",
    ".trees": r"\(\s*\(?[A-Z][^\s()]*\s*\([^a-z\s()]+\s",
}
# Two rows of a table without a header: numbered ones, or ones of four cells or more.
_BARE_ROWS = re.compile(r"(\d+[,;|\t][^\d\s].*\n){2}|([^\t\n]+(\t[^\t\n]+){3,}\n){2}")
# In prose, a comma or semicolon has a space after it, or digits around it.
_COLUMN_NAME = re.compile(r"([^\W\d][\w ()./#?%$&'-]{0,59})?")
HEAD_BYTES = 8192


def format_of_stream(name: str, stream: Any, has_text_column: bool) -> str:
    """Tell the format from the first bytes, and refuse what would be mistaken for prose."""
    # This neither reads the bytes nor waits for more than the stream has ready.
    head = stream.peek(HEAD_BYTES)[:HEAD_BYTES].decode("utf-8-sig", errors="replace").lstrip()
    kind = next((kind for kind, pattern in _STARTS.items() if re.match(pattern, head)), "")
    refuse_unread_kind(name, kind)
    if kind in (".marked", ".trees"):
        remedy = f"these are analysed sentences; put them in a file that ends in {kind}"
    elif kind or has_text_column:
        return kind or "csv"
    elif _BARE_ROWS.match(head) or _has_header(head):
        remedy = "this starts like a table; pass --input-format csv or --text-column NAME"
    else:
        return "text"
    raise InputError(f"{name}: {remedy}. If it is prose, pass --input-format text")


def corpus_format(path: Path) -> corpora.Format | None:
    """Return the format of a file whose name says that it holds trees or frames."""
    name = path.name.lower()
    annotated = (each for key, each in corpora.FORMATS.items() if key not in READERS)
    return next((each for each in annotated if name.endswith(each.endings)), None)


def refuse_unread_kind(name: str, ending: str) -> None:
    """Refuse a file such as a PDF, and say how to get its text."""
    for endings, remedy in _REMEDIES.items():
        if ending in endings:
            raise InputError(f"{name}: a {ending} file is not plain text; {remedy}")


def _has_header(head: str) -> bool:
    """Tell whether text starts with column names and rows of as many cells, under any title."""
    lines = [line for line in head.splitlines(keepends=True) if line.strip()]
    for separator in SEPARATORS:
        with suppress(csv.Error):
            rows = list(islice(csv.reader(lines, delimiter=separator), 10))
            for at, names in enumerate(rows[:-1][:4]):
                are_names = all(map(_COLUMN_NAME.fullmatch, names)) and sum(map(bool, names)) > 1
                fits = [len(row) == len(names) for row in rows[at + 1 :]]
                if are_names and sum(fits) >= 0.8 * len(fits):
                    return True
    return False
