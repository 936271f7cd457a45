"""Names each result by a hash of all that it depends on, so that a stale one is never reused."""

import hashlib
import inspect
import json
import os
import runpy
import sysconfig
from functools import cache
from pathlib import Path
from typing import Any

from ..files import file_digest
from .sections import Block

_SALT = 1
_PACKAGE = str(Path(__file__).parents[1])
_LIBRARIES = [_PACKAGE, *map(sysconfig.get_path, ("stdlib", "purelib", "platlib"))]


def fingerprint(*inputs: Any, files: frozenset[Path] = frozenset()) -> str:
    """Return a short hash of the `inputs` and of the content of the `files`."""
    contents = [sorted(set(map(file_digest, files)))] if files else []
    described = json.dumps([_SALT, *inputs, *contents], sort_keys=True, default=str)
    return hashlib.sha256(described.encode()).hexdigest()[:10]


def import_code(code: Path | None) -> frozenset[Path]:
    """Run the user's file, and return its path with those of the user's modules that it imports."""
    return _import_once(code.resolve(), file_digest(code)) if code else frozenset()


def user_files(block: Block, code: Path | None) -> frozenset[Path]:
    """Return the code and the files behind a block that names one of the user's own functions."""
    files = frozenset().union(*(user_files(v, code) for v in block.values() if isinstance(v, dict)))
    if all(name.startswith("spacy_ssprpn.") for key, name in block.items() if key[0] == "@"):
        return files
    named = (Path(v) for v in block.values() if isinstance(v, str) and os.path.isfile(v))
    return files.union(named, import_code(code))


def encoder_files(block: Block, code: Path | None) -> frozenset[Path]:
    """Return the files behind an encoder: the user's code, or pretrained weights in a folder."""
    weights = Path(block["name"]).glob("*") if isinstance(block.get("name"), str) else ()
    return user_files(block, code).union(filter(Path.is_file, weights))


@cache
def _import_once(code: Path, digest: str) -> frozenset[Path]:
    modules = map(inspect.getmodule, runpy.run_path(str(code)).values())
    paths = {Path(name) for module in modules if (name := getattr(module, "__file__", None))}
    return frozenset({code, *(p for p in paths if not any(map(p.is_relative_to, _LIBRARIES)))})
