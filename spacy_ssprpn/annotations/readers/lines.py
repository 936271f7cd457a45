"""Streams the lines of a text file, and sets the limits that all readers share."""

import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from ...errors import InputError

MAX_LINE_CHARACTERS = 1_000_000
MAX_SENTENCE_WORDS = 10_000
MAX_SENTENCE_CHARACTERS = 10_000_000
MAX_DEPTH = 10_000

Lines = Iterable[tuple[int, str]]  # each with its number

# Undecodable bytes arrive as lone surrogates, which lets the error name their line.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


def numbered_lines(path: str | Path, limit: int = MAX_LINE_CHARACTERS) -> Iterator[tuple[int, str]]:
    """Yield each line's number, counted from 1, and its text without the line ending."""
    try:
        with open(path, "rb") as stream:
            yield from stream_lines(stream, path, limit)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from error


def stream_lines(
    stream: BinaryIO, name: str | Path, limit: int = MAX_LINE_CHARACTERS
) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines of an open stream, and then close it."""
    with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape") as text:
        for number, line in enumerate(iter(lambda: text.readline(limit + 1), ""), 1):
            line = line.removesuffix("\n")
            if len(line) > limit:
                problem = f"the line is over the limit of {limit:,} characters"
                raise InputError.at(name, number, problem)
            if _NOT_TEXT.search(line):
                raise InputError.at(name, number, "not UTF-8 text; save the file as UTF-8")
            # Files joined with `cat` carry a byte-order mark where each one began.
            yield number, line.removeprefix("\ufeff")
