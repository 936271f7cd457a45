"""From files and standard input to batches of passages."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, dropwhile, islice
from pathlib import Path

from ...annotations.readers.json_values import MAX_JSON_CHARACTERS
from ...annotations.readers.lines import MAX_LINE_CHARACTERS, numbered_lines, stream_lines
from ...errors import InputError, SettingError
from ...files import files_under
from .passages import READERS, Lines, Passage

STANDARD_STREAM = "-"

_FORMAT_OF_ENDING = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".conllu": "conllu"}
_NOT_PROSE = re.compile(r"\.([ct]sv|xml|html?|rtf|pdf|docx|xlsx|spacy|conll|mrg|ptb|psd)")
_JSON_START = re.compile(r"""\s*(\[\s*)?(\{\s*("[^"]*"\s*:|$)|(?<=\[)\s*$|(?<=\[)\]\s*$)""")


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
            _say_once(
                f"{path}: {len(others):,} files with other endings are left out, such as "
                f"{others[0]}; name them to have them read"
            )
        files += found or [path]
    return files


@cache
def _say_once(message: str) -> None:
    print(message, file=sys.stderr)


def check_sources(sources: Sequence[Path], input_format: str | None) -> None:
    """Find what would fail late before any work is done."""
    if sources.count(Path(STANDARD_STREAM)) > 1:
        raise SettingError("standard input can be read only once; give - once")
    for source in sources:
        if str(source) == STANDARD_STREAM:
            continue
        if source.is_dir():
            raise InputError(f"{source}: this is a folder; name its files, as in {source}/*.txt")
        if not source.exists():
            raise InputError(f"{source}: no such file; check the path")
        if input_format is None and _NOT_PROSE.fullmatch(source.suffix.lower()):
            raise InputError(
                f"{source}: a {source.suffix} file is not plain text, and its markup would be "
                "parsed as words; export its text, or pass --input-format text"
            )


def read_passages(sources: Sequence[Path], input_format: str | None) -> Iterator[Passage]:
    for source in sources:
        ending = source.suffix.lower()
        # A .json file may have all its records on one line.
        is_json = ending == ".json" and input_format in (None, "jsonl")
        limit = MAX_JSON_CHARACTERS if is_json else MAX_LINE_CHARACTERS
        if str(source) == STANDARD_STREAM:
            name, lines = "<stdin>", stream_lines(sys.stdin.buffer, "<stdin>")
        else:
            name, lines = str(source), numbered_lines(source, limit)
        if named := input_format or _FORMAT_OF_ENDING.get(ending):
            yield from READERS[named](name, lines)
        else:
            yield from _read_json_or_text(name, lines)


def _read_json_or_text(name: str, lines: Lines) -> Iterator[Passage]:
    rest = dropwhile(lambda numbered: not numbered[1].strip(), lines)
    first = list(islice(rest, 1))
    if not (first and _JSON_START.match(first[0][1])):
        yield from READERS["text"](name, chain(first, rest))
        return
    try:
        yield from READERS["jsonl"](name, chain(first, rest))
    except InputError as error:
        hint = "it starts like JSON; if it is prose, pass --input-format text"
        raise InputError(f"{error} ({hint})") from None


def batches(passages: Iterable[Passage], limit: int, first: int = 0) -> Iterator[list[Passage]]:
    """Batches double from `first` to `limit` characters, so that a result can come at once."""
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
