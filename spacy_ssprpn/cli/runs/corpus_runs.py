"""Annotating files into one output or a folder of them: here, in processes, or on Ray."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import spacy
from joblib import cpu_count

from ...errors import InputError
from ...files import digest, file_digest
from ...output.destination import exit_on_sigterm, write_chunks
from ...output.folder import OutputFolder, name_outputs
from ...output.formats import FORMATS
from ...pipeline.inputs.passages import Passage
from ...pipeline.inputs.sources import batches, check_sources, read_passages
from ...pipeline.layers.device import resolve_device
from ...pipeline.models.batching import NARROW, WIDE
from ...pipeline.workers.cluster import connect
from ...pipeline.workers.processes import map_in_processes
from .annotation import Annotation, Annotator, Batch, Piece


class _Crew(NamedTuple):
    annotate: Callable[[Iterable[Batch]], Iterator[Piece]]
    has_gpu: bool


@dataclass(frozen=True)
class CorpusRun:
    """`processes` is 0 for one a core. `advance` is told of each batch's tokens."""

    annotation: Annotation
    input_format: str | None = None
    processes: int = 1
    ray: str | None = None
    advance: Callable[[int], object] = lambda tokens: None

    def to_output(self, sources: Sequence[Path], output: Path | None, typed: bool = False) -> None:
        """`typed` text is answered passage by passage."""
        check_sources(sources, self.input_format)
        stdout = sys.stdout  # which a cluster diverts
        with (replace(self, processes=1, ray=None) if typed else self)._crew() as crew:
            pieces = crew.annotate(_numbered(0, self._batches(sources, crew, typed)))
            chunks = self.annotation.writer.join(self._contents(pieces))
            write_chunks(chunks, output, FORMATS[self.annotation.format].is_table, stdout)

    def to_folder(
        self, sources: Sequence[Path], path: Path, overwrite: bool, say: Callable[[str], object]
    ) -> None:
        """A file that cannot be read gets no output, and does not stop the others."""
        entry = FORMATS[self.annotation.format]
        folder = OutputFolder(path, name_outputs(sources, path, entry.endings[0]), self._identity())
        check_sources(list(folder.outputs), self.input_format)
        waiting = folder.waiting(overwrite)
        if done := len(folder.outputs) - len(waiting):
            say(f"{done:,} of {len(folder.outputs):,} files are done already")
        origins: dict[int, str | None] = {}
        problems: dict[int, InputError] = {}

        def read(crew: _Crew) -> Iterator[Batch]:
            for number, source in enumerate(waiting):
                origins[number] = folder.origin(source)
                try:
                    yield from _numbered(number, self._batches([source], crew))
                except InputError as error:
                    problems[number] = error

        def contents(number: int, pieces: Iterable[Piece]) -> Iterator[bytes]:
            yield from self._contents(pieces)
            if number in problems:
                raise problems[number]

        exit_on_sigterm()
        failed = 0
        with self._crew() as crew:
            for number, pieces in groupby(crew.annotate(read(crew)), lambda piece: piece.output):
                chunks = self.annotation.writer.join(contents(number, pieces))
                try:
                    folder.write(waiting[number], origins.pop(number), chunks, entry.is_table)
                except InputError as error:
                    if error is not problems.pop(number, None):
                        raise
                    say(f"error: {error}")
                    failed += 1
        if failed:
            raise InputError(
                f"{failed:,} of {len(folder.outputs):,} files could not be read, and the rest are "
                "done. Correct them and run the command again."
            )

    def _batches(
        self, sources: Sequence[Path], crew: _Crew, typed: bool = False
    ) -> Iterator[list[Passage]]:
        """They never depend on the number of workers, since they can move a last digit."""
        limit = 0 if typed else (WIDE if crew.has_gpu else NARROW).characters
        first = limit if all(map(Path.is_file, sources)) else 0
        return batches(read_passages(sources, self.input_format), limit, first)

    def _contents(self, pieces: Iterable[Piece]) -> Iterator[bytes]:
        for piece in pieces:
            yield piece.content
            self.advance(piece.tokens)

    @contextmanager
    def _crew(self) -> Iterator[_Crew]:
        model, device = self.annotation.model, self.annotation.device
        if self.ray:
            with connect(self.ray, device or "auto", "--ray") as cluster:
                # A worker has a working directory of its own.
                model = str(Path(model).resolve()) if model and _is_folder(model) else model
                annotator = Annotator(replace(self.annotation, model=model))
                yield _Crew(lambda tasks: cluster.map(annotator, tasks), cluster.device != "cpu")
            return
        annotator, count = Annotator(self.annotation), self.processes or cpu_count(True)
        annotator.nlp  # noqa: B018 (a wrong model or device is named before any output)
        has_gpu = resolve_device(device or "auto").type != "cpu"
        yield _Crew(
            lambda tasks: map_in_processes(annotator, tasks, count, uses_gpu=has_gpu), has_gpu
        )

    def _identity(self) -> str:
        """The device and the workers are left out, so that a run can go on with others."""
        model: object = self.annotation.model
        if isinstance(model, str) and _is_folder(model):
            model = [file_digest(each) for each in sorted(Path(model).rglob("*")) if each.is_file()]
        elif isinstance(model, str):
            model = model, spacy.util.get_package_version(model)
        settings = replace(self.annotation, model=None, device=None)
        return digest((version("spacy-ssprpn"), model, settings, self.input_format))[:16]


def _is_folder(model: str) -> bool:
    return not spacy.util.is_package(model) and Path(model).is_dir()


def _numbered(output: int, batched: Iterable[Sequence[Passage]]) -> Iterator[Batch]:
    first = 0
    for passages in batched:
        yield Batch(output, first, passages)
        first += len(passages)
