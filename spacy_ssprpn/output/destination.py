"""Sends a command's output to a file or to standard output."""

import codecs
import os
import signal
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from ..errors import SettingError, SsprpnError
from ..files import atomic_path, check_output_file, files_under
from ..pipeline.inputs.sources import STANDARD_STREAM
from ..pipeline.models.bundled import ENGLISH


def checked_output(output: Path | None, sources: Sequence[Path], overwrite: bool) -> Path | None:
    """Refuse an output that is also an input. Return its path, or None for standard output."""
    output = None if str(output) == STANDARD_STREAM else output
    if written := _regular_file(output or sys.stdout):
        for source in sources:
            read = _regular_file(sys.stdin if str(source) == STANDARD_STREAM else source)
            if read and os.path.samestat(read, written):
                raise SettingError(
                    f"{output or source}: the output would replace an input; choose another name"
                )
    if output:
        check_output_file(output, files_under(ENGLISH.parent), overwrite)
    return output


def _regular_file(place: Path | TextIO) -> os.stat_result | None:
    """Return the status of a path, or of the file that the shell has put behind a stream."""
    with suppress(OSError, ValueError):
        status = os.stat(place if isinstance(place, Path) else place.fileno())
        return status if stat.S_ISREG(status.st_mode) else None
    return None


def write_chunks(
    chunks: Iterable[bytes], output: Path | None, stdout: TextIO | None = None
) -> bool:
    """Write the chunks as they come. Return False if the reader left early, as `head` does."""
    exit_on_sigterm()
    stdout = stdout or sys.stdout
    try:
        with open_output(output) if output else nullcontext(stdout.buffer) as stream:
            for chunk in with_mark(chunks, output):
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
    """Turn SIGTERM into an exception, so that an unfinished output file is removed."""
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))


def with_mark(chunks: Iterable[bytes], output: Path | None) -> Iterator[bytes]:
    """Start a CSV or TSV file with the byte-order mark that Excel needs to read it as UTF-8."""
    if output and output.suffix.lower() in (".csv", ".tsv"):
        yield codecs.BOM_UTF8
    yield from chunks


@contextmanager
def open_output(path: Path) -> Iterator[BinaryIO]:
    """Open a file that appears only once it is whole."""
    if path.exists() and not path.is_file():
        # A device or named pipe is written to, never replaced.
        with path.open("wb") as stream:
            yield stream
    else:
        with atomic_path(path) as scratch, scratch.open("wb") as stream:
            yield stream
