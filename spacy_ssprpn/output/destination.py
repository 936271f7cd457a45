"""Where a command's output goes."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..files import atomic_path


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
