"""Writing results so that they appear whole, and destroy nothing unasked."""

import hashlib
import os
import re
import secrets
import shutil
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError, SettingError


def files_under(folder: Path) -> list[Path]:
    """List the files in a folder and its subfolders, sorted, and without the hidden ones.

    Linked subfolders are entered, each once. A broken link is listed, so that its reader can
    report it, and a subfolder that cannot be read is an error.
    """
    files, seen = [], set()
    # A subfolder that is also linked to is listed under its own name, so links wait.
    waiting = deque([folder])
    while waiting:
        current = waiting.popleft()
        if (real := current.resolve()) in seen:
            continue
        seen.add(real)
        try:
            entries = sorted(path for path in current.iterdir() if not path.name.startswith("."))
        except OSError as error:
            raise InputError(f"{current}: {error.strerror}; check the folder") from error
        for path in entries:
            if path.is_dir():
                (waiting.append if path.is_symlink() else waiting.appendleft)(path)
            elif path.is_file() or not path.exists():
                files.append(path)
    return sorted(files)


def check_output(output: Path, inputs: Iterable[str | Path | None], overwrite: bool) -> None:
    """Call before any work. An input is never replaced, and an earlier result only on request.

    `output` is a file or folder. Inputs that are no paths, such as package names, are passed over.
    """
    if not (output.is_file() or output.is_dir()):
        return
    for source in (Path(name) for name in inputs if name and os.path.exists(name)):
        if output.samefile(source):
            raise SettingError(f"{output}: the output would replace an input; choose another name")
        if any(output.samefile(folder) for folder in source.resolve().parents):
            raise SettingError(f"{output}: this folder holds the input {source}; choose another")
    is_empty = not any(output.iterdir()) if output.is_dir() else not output.stat().st_size
    if not (is_empty or overwrite):
        raise SettingError(f"{output}: this exists; choose another name, or pass --overwrite")


def check_outputs_in(
    folder: Path, names: Iterable[str], inputs: Sequence[str | Path | None], overwrite: bool
) -> None:
    """`check_output` for files that may share their folder with others."""
    if folder.is_file():
        raise SettingError(f"{folder}: this is a file; name a folder")
    for name in names:
        check_output(folder / name, inputs, overwrite)


def check_output_file(output: Path, inputs: Iterable[str | Path | None], overwrite: bool) -> None:
    if output.is_dir():
        raise SettingError(f"{output}: this is a folder; name a file")
    check_output(output, inputs, overwrite)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = _scratch_in(path.parent, path.name)
    try:
        yield scratch
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder whose entries appear in `path`, all together, if the block finishes.

    They replace the entries of the same names. Whatever else `path` holds stays.
    """
    path = path.resolve()
    if path.is_file():
        raise SettingError(f"{path}: this is a file; name a folder")
    is_fixed = path.is_dir() and (
        path.is_mount() or path == Path.cwd() or not os.access(path.parent, os.W_OK)
    )
    scratch = _scratch_in(path if is_fixed else path.parent, path.name)
    new, old = scratch / "new", scratch / "old"
    new.mkdir(parents=True)
    try:
        yield new
        names = set(os.listdir(new))
        if is_fixed:
            old.mkdir()
            moves = [(path / name, old / name) for name in names & set(os.listdir(path))]
            moves += [(new / name, path / name) for name in names]
        elif path.exists():
            shutil.copymode(path, new)
            moves = [(path, old), (new, path)]
            moves += [(old / name, path / name) for name in set(os.listdir(path)) - names]
        else:
            moves = [(new, path)]
        _move_all_or_none(moves)
        shutil.rmtree(scratch, ignore_errors=True)
    finally:
        # If even moving back failed, `old` is the only copy.
        if not (old.exists() and any(old.iterdir())):
            shutil.rmtree(scratch, ignore_errors=True)


def remove_scratch(paths: Iterable[Path]) -> None:
    """Delete what killed runs of `atomic_path` have left for these paths."""
    wanted = set(paths)
    for folder in {path.parent for path in wanted}:
        for scratch in folder.glob(".*.part"):
            name = re.fullmatch(r"\.(.+)\.[0-9a-f]{8}\.part", scratch.name)
            if name and folder / name[1] in wanted and scratch.is_file():
                scratch.unlink()


def file_digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**20):
            digest.update(block)
    return digest.hexdigest()


def _move_all_or_none(moves: list[tuple[Path, Path]]) -> None:
    done = []
    try:
        for source, target in moves:
            os.replace(source, target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            os.replace(target, source)
        raise


def _scratch_in(folder: Path, name: str) -> Path:
    return folder / f".{name}.{secrets.token_hex(4)}.part"


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()
