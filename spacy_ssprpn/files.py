"""Lists input files, and writes outputs atomically, without overwriting anything unasked."""

import hashlib
import json
import os
import re
import secrets
import shutil
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import InputError, SettingError

_SCRATCH = re.compile(r"\.(.*)\.[0-9a-f]{8}\.part")
# spaCy saves these, and a folder for each component.
_PIPELINE_ENTRIES = ("config.cfg", "meta.json", "tokenizer", "vocab")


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
    """Refuse an output file or folder that would destroy something. Call it before any work.

    An input or a part of a saved pipeline is never replaced, and an earlier result only with
    `overwrite`. Inputs that are no paths, such as package names, are passed over.
    """
    if not (output.is_file() or output.is_dir()):
        return
    for source in (Path(name) for name in inputs if name and os.path.exists(name)):
        if output.samefile(source):
            raise SettingError(f"{output}: the output would replace an input; choose another name")
        if any(output.samefile(folder) for folder in source.resolve().parents):
            raise SettingError(f"{output}: this folder holds the input {source}; choose another")
    real = output.resolve()
    for part in (real, *real.parents):
        if part.name in pipeline_entries(part.parent):
            raise SettingError(
                f"{output}: this is a part of the pipeline in {part.parent}; choose another name"
            )
    if output.is_file():
        is_empty = not output.stat().st_size
    else:
        names = [name for name in os.listdir(output) if not _SCRATCH.fullmatch(name)]
        is_empty = not names
        if (taken := set(names) & set(_PIPELINE_ENTRIES)) and not pipeline_entries(output):
            raise SettingError(
                f"{output}: this folder is no earlier result, and its {min(taken)} would be "
                "replaced; choose another name"
            )
    if not (is_empty or overwrite):
        raise SettingError(f"{output}: this exists; choose another name, or pass --overwrite")


def check_outputs_in(
    folder: Path, names: Iterable[str], inputs: Sequence[str | Path | None], overwrite: bool
) -> None:
    """Apply `check_output` to some files of a folder that may hold others too."""
    if folder.is_file():
        raise SettingError(f"{folder}: this is a file; name a folder")
    for name in names:
        check_output(folder / name, inputs, overwrite)


def check_output_file(output: Path, inputs: Iterable[str | Path | None], overwrite: bool) -> None:
    """Apply `check_output` to an output that must be a file."""
    if output.is_dir():
        raise SettingError(f"{output}: this is a folder; name a file")
    check_output(output, inputs, overwrite)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block finishes.

    The file keeps its permissions, and a link keeps pointing to it.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = _scratch_in(path.parent, path.name)
    try:
        if path.is_file():
            scratch.touch(0o600)
        yield scratch
        if path.is_file():
            shutil.copymode(path, scratch)
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path, outdated: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield an empty folder whose files appear in `path`, all or none, if the block finishes.

    They replace the files of the same names, with the same permissions. The `outdated` files,
    named from `path`, are removed in the same step. Every other file stays, at any depth.
    """
    path = path.resolve()
    if path.is_file():
        raise SettingError(f"{path}: this is a file; name a folder")
    # An existing folder may be a mount point, and files cannot be renamed into one from outside.
    scratch = _scratch_in(path if path.is_dir() else path.parent, path.name)
    new, old = scratch / "new", scratch / "old"
    old.mkdir(parents=True)
    try:
        scratch.chmod(0o700)
        new.mkdir()
        yield new
        gone = [path / name for name in outdated if not (new / name).exists()]
        removals = [(file, _scratch_in(old, file.name)) for file in gone]
        _move_all_or_none([*removals, *_merging_moves(new, path, old)])
        shutil.rmtree(old, ignore_errors=True)
    finally:
        # If even moving back failed, `old` has the only copies.
        if not (old.exists() and any(old.iterdir())):
            shutil.rmtree(scratch, ignore_errors=True)


def remove_scratch(paths: Iterable[Path]) -> None:
    """Delete what killed runs of `atomic_path` have left for these paths."""
    wanted = set(paths)
    for folder in {path.parent for path in wanted}:
        for scratch in folder.glob(".*.part"):
            name = _SCRATCH.fullmatch(scratch.name)
            if name and folder / name[1] in wanted and scratch.is_file():
                scratch.unlink()


def file_digest(path: Path) -> str:
    """Return the SHA-256 of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: object) -> str:
    """Return the SHA-256 of a value's printed form."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def pipeline_entries(folder: Path) -> Sequence[str]:
    """Return the names that a saved spaCy pipeline owns in `folder`, or none if it is not one."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        meta = json.loads((folder / "meta.json").read_bytes())
        if "spacy_version" in meta:
            return (*_PIPELINE_ENTRIES, *meta["components"])
    return ()


def _merging_moves(source: Path, target: Path, old: Path) -> Iterator[tuple[Path, Path]]:
    """Yield the renames that merge `source` into `target`. Replaced files go to `old`."""
    if target.is_dir() and not target.is_symlink():
        if not source.is_dir():
            raise SettingError(f"{target}: a file would replace this folder; move it away")
        for entry in sorted(source.iterdir()):
            yield from _merging_moves(entry, target / entry.name, old)
        return
    if target.is_file():
        if source.is_dir():
            raise SettingError(f"{target}: a folder would replace this file; move it away")
        shutil.copymode(target, source)
    if os.path.lexists(target):
        yield target, _scratch_in(old, target.name)
    yield source, target


def _move_all_or_none(moves: list[tuple[Path, Path]]) -> None:
    """Rename each source to its target, and undo all of that if one of them fails."""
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
