"""From input files through a pipeline to an output file, holding one batch at a time."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from spacy.language import Language

from ..corpora.lines import numbered_lines, stream_lines
from ..errors import InputError, SettingError
from ..files import atomic_path
from .inputs import READERS, Passage
from .pictures import Explain
from .writers import Result

STANDARD_STREAM = "-"
BATCH_CHARACTERS = 20_000


def check_paths(sources: Sequence[Path], output: Path | None) -> None:
    """Find what would fail late, or lose data, before any work is done."""
    if sources.count(Path(STANDARD_STREAM)) > 1:
        raise SettingError("standard input can be read only once; give - once")
    for source in sources:
        if str(source) == STANDARD_STREAM:
            continue
        if source.is_dir():
            raise InputError(f"{source}: this is a folder; name its files, as in {source}/*.txt")
        if not source.exists():
            raise InputError(f"{source}: no such file; check the path")
        if output is not None and output.is_file() and output.samefile(source):
            raise SettingError(f"{output}: the output would replace an input; choose another name")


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


def annotate_batches(
    nlp: Language, passages: Iterable[Sequence[Passage]], explain: Explain | None
) -> Iterator[Result]:
    for batch in passages:
        docs = nlp.pipe([passage.make_doc(nlp) for passage in batch])
        for passage, doc in zip(batch, docs, strict=True):
            yield Result(passage, doc, explain)


def with_progress(results: Iterable[Result], advance: Callable[[int], object]) -> Iterator[Result]:
    for result in results:
        yield result
        advance(len(result.doc))


@contextmanager
def open_output(path: Path | None) -> Iterator[BinaryIO]:
    """Standard output, or a file that appears only once it is whole."""
    if path is None:
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():
        # A device or named pipe is written to, never replaced.
        with path.open("wb") as stream:
            yield stream
    else:
        with atomic_path(path.resolve()) as scratch, scratch.open("wb") as stream:
            if path.exists():
                scratch.chmod(path.stat().st_mode)
            yield stream
