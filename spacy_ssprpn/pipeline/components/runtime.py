"""What every component needs at run time: lazy weights, batches of Docs, and safe forking."""

import ctypes
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

import torch
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ..models.batching import NARROW, batch_sizes
from .devices import working_device

T = TypeVar("T")

_IMPORTING_PROCESS = os.getpid()
_loading = threading.RLock()


class Lazy(Generic[T]):
    """A value made on first use, so that adding a component reads no weights."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self.value: T | None = None

    def get(self) -> T:
        if self.value is None:
            with _loading:
                if self.value is None:
                    self.value = self._make()
        return self.value


class InEveryProcess:
    """Calls a function now, and again in each process that unpickles this object."""

    def __init__(self, function: Callable[[], None]) -> None:
        self.function = function
        function()

    def __reduce__(self) -> tuple[type, tuple[Callable[[], None]]]:
        return InEveryProcess, (self.function,)


def _batch_docs(docs: Iterable[Doc], most_docs: int, most_tokens: int) -> Iterator[list[Doc]]:
    """Consecutive Docs, closed at `most_docs` or once they hold `most_tokens`."""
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


def annotate_stream(
    pipe: Pipe,
    annotate: Callable[[list[Doc]], None],
    docs: Iterable[Doc],
    most_docs: int,
    device: str,
) -> Iterator[Doc]:
    """A component's `pipe` method, with failures going to its error handler."""
    tokens = 0
    for batch in _batch_docs(docs, most_docs, batch_sizes(working_device(device)).tokens):
        tokens += sum(map(len, batch))
        if tokens >= NARROW.tokens:
            release_free_memory()
            tokens = 0
        try:
            annotate(batch)
        except Exception as error:
            pipe.get_error_handler()(pipe.name, pipe, batch, error)  # type: ignore[attr-defined]
        else:
            yield from batch


def release_free_memory() -> None:
    """glibc keeps the gaps that tensors of changing shapes leave, so a long run would swell."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)


def language_problem(name: str, lang: str) -> str | None:
    """Why the bundled weights cannot serve a pipeline of this language, if they cannot."""
    if lang in ("en", "xx"):
        return None
    return f"The bundled model of {name} is English, and this pipeline is {lang!r}. Train your own."


def guard_fork() -> None:
    """Call before using torch: a forked worker hangs on the thread pool of its parent."""
    if os.getpid() != _IMPORTING_PROCESS and torch.get_num_threads() > 1:
        torch.set_num_threads(1)
