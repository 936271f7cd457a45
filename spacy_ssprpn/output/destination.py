"""Where a command's output goes."""

import codecs
import os
import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO, TextIO

from ..errors import SsprpnError
from ..files import atomic_path, check_output_file
from ..pipeline.inputs.sources import STANDARD_STREAM


def checked_output(output: Path | None, sources: Sequence[Path], overwrite: bool) -> Path | None:
    """None for standard output."""
    if output is None or str(output) == STANDARD_STREAM:
        return None
    # Where the shell redirects standard input from a file, /dev/stdin is that file.
    inputs = ["/dev/stdin" if str(each) == STANDARD_STREAM else each for each in sources]
    check_output_file(output, inputs, overwrite)
    return output


def write_chunks(
    chunks: Iterable[bytes],
    output: Path | None,
    is_table: bool = False,
    stdout: TextIO | None = None,
) -> bool:
    """False if the reader left before the end, as `head` does."""
    exit_on_sigterm()
    stdout = stdout or sys.stdout
    try:
        with open_output(output) if output else nullcontext(stdout.buffer) as stream:
            for chunk in with_mark(chunks, output, is_table):
                stream.write(chunk)
                stream.flush()
    except BrokenPipeError:
        # Python flushes standard output once more at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stdout.fileno())
        return False
    except OSError as error:
        raise SsprpnError(f"{output or 'standard output'}: cannot write: {error}") from error
    return True


def exit_on_sigterm() -> None:
    """Leaving by an exception removes the unfinished output file."""
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))


def with_mark(chunks: Iterable[bytes], output: Path | None, is_table: bool) -> Iterator[bytes]:
    """Without a byte-order mark, Excel does not read a CSV file as UTF-8."""
    if is_table and output and output.suffix.lower() == ".csv":
        yield codecs.BOM_UTF8
    yield from chunks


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
