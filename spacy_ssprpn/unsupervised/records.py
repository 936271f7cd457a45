"""Files of a run: one record a line, streamed or fetched by number, and named by their inputs."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..files import atomic_path

FORMAT_VERSION = 1


def fingerprint(*inputs: Any) -> str:
    """Results are named after all that they depend on, so a stale one is never taken up."""
    described = json.dumps([FORMAT_VERSION, *inputs], sort_keys=True, default=str)
    return hashlib.sha256(described.encode()).hexdigest()[:10]


def write_records(path: Path, records: Iterable[Any]) -> None:
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        for record in records:
            print(json.dumps(record, ensure_ascii=False, separators=(",", ":")), file=file)


def read_records(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        for index, line in enumerate(file):
            yield _decode(path, index, line)


class RecordFile:
    """Random access that keeps only the offsets in memory."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            sizes = np.fromiter(map(len, file), dtype=np.int64)
        self._offsets = sizes.cumsum() - sizes

    def fetch(self, indices: Iterable[int]) -> Iterator[Any]:
        with self.path.open("rb") as file:
            for index in indices:
                file.seek(self._offsets[index])
                yield _decode(self.path, index, file.readline())


def _decode(path: Path, index: int, line: bytes) -> Any:
    try:
        return json.loads(line)
    except ValueError:
        problem = "damaged. Delete the file, and run the workflow again."
        raise InputError.at(path, index + 1, problem) from None
