"""Writes and reads the files of a run, which hold one JSON record a line."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from ..errors import InputError
from ..files import atomic_path

T = TypeVar("T")


def write_records(path: Path, records: Iterable[Any]) -> None:
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        for record in records:
            print(json.dumps(record, ensure_ascii=False, separators=(",", ":")), file=file)


def read_records(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        for index, line in enumerate(file):
            try:
                yield json.loads(line)
            except ValueError:
                problem = "damaged. Delete the file, and run the workflow again."
                raise InputError.at(path, index + 1, problem) from None


class Records(Generic[T]):
    """Presents a file as a list of what `make` builds from each record, and leaves it on disk."""

    def __init__(self, path: Path, make: Callable[[Any], T]) -> None:
        self.path, self.make = path, make
        with path.open("rb") as file:
            sizes = np.fromiter(map(len, file), dtype=np.int64)
        self._offsets = sizes.cumsum() - sizes

    def __len__(self) -> int:
        return len(self._offsets)

    def __iter__(self) -> Iterator[T]:
        return map(self.make, read_records(self.path))

    def __getitem__(self, index: int) -> T:
        with self.path.open("rb") as file:
            file.seek(self._offsets[index])
            return self.make(json.loads(file.readline()))
