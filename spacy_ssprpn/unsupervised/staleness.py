"""The user's code and files behind a block of the config, so that an edit makes a result stale."""

import inspect
import os
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy import registry

from ..files import file_digest
from .records import fingerprint

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]


def user_files(block: dict[str, Any], code: Path | None) -> set[Path]:
    """Empty for our own functions. `code` is the file that may have registered others."""
    files: set[Path] = set()
    for key, value in block.items():
        if isinstance(value, dict):
            files |= user_files(value, code)
        elif key.startswith("@") and not value.startswith("spacy_ssprpn."):
            files.update(_source_files(registry.get(key[1:], value)), [code] if code else [])
            files.update(
                Path(v) for v in block.values() if isinstance(v, str) and os.path.isfile(v)
            )
    return files


def encoder_files(block: dict[str, Any], code: Path | None) -> set[Path]:
    """The user's own encoder, or a pretrained one in a folder."""
    weights = Path(block["name"]).glob("*") if isinstance(block.get("name"), str) else ()
    return user_files(block, code) | set(filter(Path.is_file, weights))


def result_folder(parent: Path, prefix: str, inputs: Sequence[Any], files: set[Path]) -> Path:
    """Named after the `inputs` and the content of the `files`."""
    plain = parent / f"{prefix}{fingerprint(*inputs)}"
    if not files:
        return plain
    # Format 1 left the files out of the name. Such a result holds until one of them is edited.
    written = [path.stat().st_mtime for path in plain.glob("*")]
    if written and min(written) >= max(path.stat().st_mtime for path in files):
        return plain
    digests = sorted(set(map(file_digest, files)))
    return parent / f"{prefix}{fingerprint(*inputs, digests)}"


def _source_files(function: Callable[..., Any]) -> Iterator[Path]:
    """The function's file, and the modules that it leads to outside installed libraries."""
    seen, waiting = set(), [function]
    while waiting:
        value = waiting.pop()
        module = getattr(inspect.getmodule(value), "__dict__", {})
        names = value.__globals__ if inspect.isfunction(value) else module
        path = Path(names.get("__file__") or "")
        if path in seen or not path.is_file() or path.is_relative_to(_PACKAGE):
            continue
        seen.add(path)
        is_installed = any(map(path.is_relative_to, _LIBRARIES))
        if value is function or not is_installed:
            yield path
        if not is_installed:
            waiting += [v for v in names.values() if callable(v) or inspect.ismodule(v)]
