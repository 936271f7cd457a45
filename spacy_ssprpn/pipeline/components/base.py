"""Gives every component what it needs from spaCy's side: batches of Docs, saving and loading."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc

from ...annotations.extensions import register_extensions
from ...annotations.storage.layers import LANGUAGE
from ...errors import ModelError
from ..languages import language_of
from ..layers.device import check_device
from ..models.base import Model
from ..models.batching import PROCESSOR, batch_sizes
from ..models.storage import Files, Folder, write_folder
from ..sentences.finding import find_all_sentences
from ..sentences.splitters import default_splitter
from .devices import working_device
from .runtime import InEveryProcess, guard_fork, release_free_memory
from .sharing import Reading, Sharing
from .weights import Weights


class Component:
    """Gives a spaCy `Pipe` its methods. A subclass annotates Docs, and lists its files."""

    def __init__(self, nlp: Language, name: str, device: str, weights: str | None = None) -> None:
        check_device(device)
        self.name, self.device, self.sharing = name, device, Sharing.of(nlp)
        self.registrations = [InEveryProcess(register_extensions)]
        self.language = language_of(weights, nlp.vocab.lang)
        self.splitter = default_splitter(nlp.vocab.lang)

    def learners(self) -> list[Weights[Any]]:
        """Return the component's models that training changes."""
        return []

    def after_training(self, models: Sequence[Model]) -> None:
        """Update whatever depends on the pipeline's models, after they have been trained."""

    def _annotate(self, docs: list[Doc]) -> None:
        raise NotImplementedError

    def _to_files(self) -> dict[str, bytes]:
        raise NotImplementedError

    def _from_files(self, files: Files, source: str) -> None:
        raise NotImplementedError

    def _adopt(self, weights: Weights[Any]) -> None:
        weights.device, weights.sharing = self.device, self.sharing

    def _read(self, docs: Sequence[Doc]) -> Reading:
        """Return the Docs' sentences: as an earlier component left them, or else newly found."""
        guard_fork()
        left = list(map(self.sharing.take, docs))
        unread = [doc for doc, reading in zip(docs, left, strict=True) if reading is None]
        found = iter(find_all_sentences(unread, self.splitter) if unread else ())
        whole = Reading([], [])
        for reading in left:
            sentences = reading.sentences if reading else next(found)
            whole.sentences.extend(sentences)
            whole.states.extend(reading.states if reading else [None] * len(sentences))
        return whole

    def _pass_on(self, reading: Reading) -> None:
        """Note the language of sentences that are not English, and leave them for later readers."""
        if self.language != "en":
            for sentence in reading.sentences:
                sentence.write(LANGUAGE, self.language)
        if self.sharing.is_read_after(self.name):
            self.sharing.leave(reading)

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        tokens = 0
        for batch in _batches(stream, batch_size, batch_sizes(working_device(self.device)).tokens):
            tokens += sum(map(len, batch))
            if tokens >= PROCESSOR.tokens:
                release_free_memory()
                tokens = 0
            yield from self._annotated(batch)

    def _annotated(self, batch: list[Doc]) -> Iterator[Doc]:
        """Annotate a batch. If that fails, only the Docs at fault go to the error handler."""
        try:
            self._annotate(batch)
        except Exception as error:
            if len(batch) == 1:
                self.get_error_handler()(self.name, self, batch, error)  # type: ignore[attr-defined]
                return
        else:
            yield from batch
            return
        yield from self._annotated(batch[: len(batch) // 2])
        yield from self._annotated(batch[len(batch) // 2 :])

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        write_folder(path, self._to_files())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Any:
        self._from_files(Folder(path), str(path))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._to_files())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Any:
        try:
            files = dict(srsly.msgpack_loads(bytes_data))
        except (ValueError, TypeError) as error:
            raise ModelError(f"The bytes of {self.name} are corrupt. Save it again.") from error
        self._from_files(files, f"the bytes of {self.name}")
        return self


def _batches(docs: Iterable[Doc], most_docs: int, most_tokens: int) -> Iterator[list[Doc]]:
    """Yield consecutive Docs, closing a batch at `most_docs` or once it holds `most_tokens`."""
    batch: list[Doc] = []
    tokens = 0
    for doc in docs:
        batch.append(doc)
        tokens += len(doc)
        if len(batch) >= most_docs or tokens >= most_tokens:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch
