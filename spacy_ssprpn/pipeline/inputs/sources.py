"""Reads files and standard input as batches of passages."""

import io
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from ...annotations.readers.formats import describe_unread
from ...annotations.readers.json_values import MAX_JSON_CHARACTERS
from ...annotations.readers.lines import MAX_LINE_CHARACTERS, stream_lines
from ...errors import InputError, SettingError
from ...files import files_under
from .detection import (
    FORMAT_OF_ENDING,
    HEAD_BYTES,
    corpus_format,
    format_of_stream,
    refuse_unread_kind,
)
from .documents import read_html, read_markdown, read_subtitles
from .passages import READERS, Passage, read_corpus_file, read_docbin, read_json, say_once
from .tables import read_table, read_workbook

STANDARD_STREAM = "-"


class Preview(NamedTuple):
    """Lists the columns that the inputs carry, and says whether any has saved analyses."""

    columns: tuple[str, ...]
    has_saved: bool


@dataclass
class Inputs:
    """Reads the files or the standard input of one command as passages."""

    paths: Sequence[Path]
    input_format: str | None = None
    text_column: str | None = None

    def __post_init__(self) -> None:
        self._started: dict[Path, Iterator[Passage]] = {}
        self._formats: dict[Path, str] = {}

    def check(self) -> None:
        """Refuse missing files, and files that cannot be read, before any work is done."""
        if self.paths.count(Path(STANDARD_STREAM)) > 1:
            raise SettingError("standard input can be read only once; give - once")
        for path in (each for each in self.paths if str(each) != STANDARD_STREAM):
            if path.is_dir():
                raise InputError(f"{path}: this is a folder; name its files, as in {path}/*.txt")
            if not path.exists():
                raise InputError(f"{path}: no such file; check the path")
            if self.input_format is None:
                refuse_unread_kind(str(path), path.suffix.lower())

    def __iter__(self) -> Iterator[Passage]:
        for path in self.paths:
            yield from self._started.pop(path, None) or self._read(path)

    @cached_property
    def preview(self) -> Preview:
        """Look ahead at the inputs, and leave all of their passages to be read.

        Records and sheets can differ, so their files are read through. A stream cannot be read
        twice, and shows only its first passage.
        """
        columns: dict[str, object] = {}
        has_saved = False
        for path in self.paths:
            passages = self._read(path)
            seen: Iterable[Passage] = list(islice(passages, 1))
            if str(path) == STANDARD_STREAM or not path.is_file():
                self._started[path] = chain(seen, self._noting_new_columns(passages))
            elif self._formats.get(path) in ("jsonl", "spacy", "xlsx"):
                seen = chain(seen, passages)
            for passage in seen:
                columns |= passage.meta
                has_saved |= passage.saved is not None
        return Preview(tuple(columns), has_saved)

    def _noting_new_columns(self, passages: Iterable[Passage]) -> Iterator[Passage]:
        """Yield a stream's passages, and name any field that comes too late to get a column."""
        for passage in passages:
            for name in passage.meta.keys() - self.preview.columns:
                say_once(f"{name!r} gets no column, as the first record lacks it; name a file")
            yield passage

    def _read(self, path: Path) -> Iterator[Passage]:
        """Yield one file's passages, without their saved analyses if the text is asked for."""
        is_anew = (self.text_column or "").lower() == "text"
        with _opened(path) as stream:
            for passage in self._parse(path, stream):
                if len(passage.text) > MAX_LINE_CHARACTERS:
                    problem = f"the text is over the limit of {MAX_LINE_CHARACTERS:,} characters"
                    raise InputError.at(passage.file, passage.line, problem)
                yield replace(passage, saved=None) if is_anew and passage.saved else passage

    def _parse(self, path: Path, stream: Any) -> Iterator[Passage]:
        """Choose a reader by the option, the file's name or its first bytes, and run it."""
        name, column = "<stdin>" if str(path) == STANDARD_STREAM else str(path), self.text_column
        by_ending = FORMAT_OF_ENDING.get(path.suffix.lower())
        named = by_ending if by_ending in ("spacy", "xlsx") else self.input_format or by_ending
        if not named and (corpus := corpus_format(path)):
            yield from read_corpus_file(name, corpus.read(path))
            return
        kind = self._formats[path] = named or format_of_stream(name, stream, column is not None)
        # A whole file of these may be on one line.
        limit = MAX_JSON_CHARACTERS if kind in ("jsonl", "html") else MAX_LINE_CHARACTERS
        lines = stream_lines(stream, name, limit)
        readers = {
            **{key: read(name, lines) for key, read in READERS.items()},
            "jsonl": read_json(name, lines, column),
            **dict.fromkeys(("csv", "tsv"), read_table(name, lines, column)),
            "xlsx": read_workbook(name, stream, column),
            "html": read_html(name, lines),
            "markdown": read_markdown(name, lines),
            **dict.fromkeys(("srt", "vtt"), read_subtitles(name, lines, kind)),
            "spacy": read_docbin(path),
        }
        try:
            yield from readers[kind]
        except InputError as error:
            if named or kind == "text":
                raise
            hint = f"it was read as {kind}; if it is prose, pass --input-format text"
            raise InputError(f"{error} ({hint})") from None


def text_files(paths: Sequence[Path], endings: Collection[str] = (".txt",)) -> list[Path]:
    """Return the files that are named, and those with one of `endings` in the named folders."""
    if not paths:
        raise InputError("No text. Name files or folders, or set text.paths in the config.")
    files = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder; check the path")
        held = files_under(path) if path.is_dir() else []
        found = [file for file in held if file.suffix.lower() in endings]
        if path.is_dir() and not found:
            listed = ", ".join(endings)
            raise InputError(f"{path}: no file ending in {listed}; name the files themselves")
        if others := sorted(set(held) - set(found)):
            say_once(f"{path}: {describe_unread(others)}; name them to have them read")
        files += found or [path]
    return files


def batches(passages: Iterable[Passage], limit: int, first: int = 0) -> Iterator[list[Passage]]:
    """Group passages in batches that double from `first` to `limit` characters.

    Small first batches let the first result come at once.
    """
    batch: list[Passage] = []
    size, budget = 0, first
    try:
        for passage in passages:
            batch.append(passage)
            size += len(passage.text) + 1
            if size >= budget:
                yield batch
                batch, size, budget = [], 0, min(2 * size, limit)
    except InputError:
        # What came before a bad line is still answered.
        yield batch
        raise
    yield batch


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    """Open a file or standard input as bytes that can be looked at before they are read."""
    if str(path) == STANDARD_STREAM:
        stream: Any = sys.stdin.buffer
        yield stream if hasattr(stream, "peek") else io.BufferedReader(stream)
        return
    try:
        with path.open("rb", buffering=HEAD_BYTES) as stream:
            yield stream
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}; check the path") from error
