"""From files and standard input to batches of passages."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..corpora.lines import numbered_lines, stream_lines
from ..errors import InputError, SettingError
from .passages import READERS, Passage

STANDARD_STREAM = "-"


def check_sources(sources: Sequence[Path]) -> None:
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


def read_passages(sources: Sequence[Path], input_format: str | None) -> Iterator[Passage]:
    for source in sources:
        is_json = source.suffix.lower() in (".jsonl", ".ndjson")
        read = READERS[input_format or ("jsonl" if is_json else "text")]
        if str(source) == STANDARD_STREAM:
            yield from read("<stdin>", stream_lines(sys.stdin.buffer, "<stdin>"))
        else:
            yield from read(str(source), numbered_lines(source))


def batches(passages: Iterable[Passage], limit: int) -> Iterator[list[Passage]]:
    """Batches double up to `limit` characters, so that the first result comes at once."""
    batch: list[Passage] = []
    size = budget = 0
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
