"""Annotates files into one output or a folder of them, in one process, several, or on Ray."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

import spacy
from joblib import cpu_count

from ...errors import InputError
from ...files import digest, file_digest
from ...output.destination import exit_on_sigterm, write_chunks
from ...output.folder import OutputFolder, name_outputs
from ...output.formats import FORMATS
from ...pipeline.inputs.sources import Inputs, batches, say_once
from ...pipeline.layers.device import resolve_device
from ...pipeline.models.batching import ACCELERATOR, PROCESSOR
from ...pipeline.workers.cluster import connect
from ...pipeline.workers.processes import map_in_processes
from .annotation import Analyser, Analysing, Batch, Piece, Writing, annotate_batch


@dataclass(frozen=True)
class CorpusRun:
    """Runs `annotate` over its inputs.

    `processes=0` starts one for each core. `advance` is called with each batch's token count.
    """

    inputs: Inputs
    analysing: Analysing
    writing: Writing
    processes: int = 1
    ray: str | None = None
    advance: Callable[[int], object] = lambda tokens: None

    def to_output(self, output: Path | None, typed: bool = False) -> None:
        """Write all results to one file or standard output. `typed` text is answered at once."""
        self.inputs.check()
        stdout = sys.stdout  # saved now, since a Ray cluster redirects it
        carried = self._carried(self.inputs)
        # Saved Docs need no model, and each would travel with its file's whole vocabulary.
        is_local = typed or all(path.suffix.lower() == ".spacy" for path in self.inputs.paths)
        run = replace(self, processes=1, ray=None) if is_local else self
        read = partial(_batches, 0, self.inputs, carried)
        with run._annotated((lambda size: read(0)) if typed else read) as pieces:
            contents = self._contents(pieces)
            write_chunks(self.writing.writer(carried).join(contents), output, stdout)

    def to_folder(self, path: Path, overwrite: bool, say: Callable[[str], object]) -> None:
        """Write one output for each file. One that cannot be read does not stop the others."""
        outputs = name_outputs(self.inputs.paths, path, self.writing.ending)
        folder = OutputFolder(path, outputs, self._identity())
        waiting = folder.waiting(overwrite)
        if done := len(outputs) - len(waiting):
            say(f"{done:,} of {len(outputs):,} files are done already")
        started: dict[int, tuple[str | None, Sequence[str]]] = {}

        def read(size: int) -> Iterator[Batch]:
            for number, source in enumerate(waiting):
                inputs, origin = replace(self.inputs, paths=[source]), folder.origin(source)
                started[number] = origin, ()
                try:
                    inputs.check()
                    started[number] = origin, (carried := self._carried(inputs))
                    yield from _batches(number, inputs, carried, size)
                except InputError as error:
                    yield Batch(number, 0, [], problem=error)

        exit_on_sigterm()
        failed = 0
        with self._annotated(read) as annotated:
            for number, pieces in groupby(annotated, lambda piece: piece.output):
                origin, carried = started[number]
                chunks = self.writing.writer(carried).join(self._contents(pieces))
                try:
                    folder.write(waiting[number], origin, chunks)
                except InputError as error:
                    say(f"error: {error}")
                    failed += 1
        if failed:
            raise InputError(
                f"{failed:,} of {len(outputs):,} files could not be read, and the rest are "
                "done. Correct them and run the command again."
            )

    def _carried(self, inputs: Inputs) -> Sequence[str]:
        return inputs.preview.columns if FORMATS[self.writing.format].table else ()

    def _contents(self, pieces: Iterable[Piece]) -> Iterator[bytes]:
        for piece in pieces:
            for warning in piece.warnings:
                say_once(f"warning: {warning}")
            if piece.problem:
                raise piece.problem
            yield piece.content
            self.advance(piece.tokens)

    @contextmanager
    def _annotated(self, read: Callable[[int], Iterable[Batch]]) -> Iterator[Iterator[Piece]]:
        """Start the workers, and yield their output for each batch of `read(size)`.

        The size affects rounding, so it depends on the device and not on the number of workers.
        """
        model, device = self.analysing.model, self.analysing.device or "auto"
        # A worker on a cluster has a working directory of its own.
        model = str(Path(model).resolve()) if self.ray and model and _is_folder(model) else model
        work = partial(annotate_batch, Analyser(replace(self.analysing, model=model)), self.writing)
        if self.ray:
            with connect(self.ray, device, "--ray") as cluster:
                sizes = PROCESSOR if cluster.device == "cpu" else ACCELERATOR
                yield cluster.map(work, read(sizes.characters))
            return
        count, has_gpu = self.processes or cpu_count(True), resolve_device(device).type != "cpu"
        tasks = read((ACCELERATOR if has_gpu else PROCESSOR).characters)
        with closing(map_in_processes(work, tasks, count, uses_gpu=has_gpu)) as pieces:
            yield pieces

    def _identity(self) -> str:
        """Return a digest of the release, model and options that the outputs depend on."""
        model: object = self.analysing.model
        if isinstance(model, str) and _is_folder(model):
            model = [file_digest(each) for each in sorted(Path(model).rglob("*")) if each.is_file()]
        elif isinstance(model, str):
            model = model, spacy.util.get_package_version(model)
        analysing = replace(self.analysing, model=None, device=None)
        settings = analysing, self.writing, replace(self.inputs, paths=())
        return digest((version("spacy-ssprpn"), model, settings))[:16]


def _is_folder(model: str) -> bool:
    return not spacy.util.is_package(model) and Path(model).is_dir()


def _batches(output: int, inputs: Inputs, carried: Sequence[str], size: int) -> Iterator[Batch]:
    """Yield the batches for one output. Those of a stream start small, to answer at once."""
    first = 0
    for passages in batches(inputs, size, size if all(map(Path.is_file, inputs.paths)) else 0):
        yield Batch(output, first, passages, carried)
        first += len(passages)
