"""Stores a model as named files: JSON and safetensors, with a format version and checksums."""

import gzip
import hashlib
import json
import threading
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import nn

from ...errors import ModelError
from ...files import atomic_folder
from ...structures.lexicon.lookups import bundled_lexicon
from ..encoders.adapters import Adapters
from ..encoders.base import Encoder

FORMAT_VERSION = 3
Files = Mapping[str, bytes]
# Encoders by the checksums of their files.
EncoderPool = MutableMapping[tuple[str, ...], Encoder]

_ENCODER_FILES = ("encoder.json", "encoder.safetensors")
_REMEDY = "Copy the model again, or reinstall the package that holds it."

_loading = threading.Lock()


class Folder(Mapping[str, bytes]):
    """Reads the files of a folder when they are asked for."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    def __getitem__(self, name: str) -> bytes:
        if not (self.path / name).is_file():
            raise KeyError(name)
        return (self.path / name).read_bytes()

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(path.name for path in self.path.glob("*") if path.is_file()))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def write_folder(path: str | Path, files: Files) -> None:
    with atomic_folder(Path(path)) as folder:
        for name, content in files.items():
            (folder / name).write_bytes(content)


def pack(
    name: str, settings: dict[str, Any], encoder: Encoder | Adapters, head: nn.Module
) -> dict[str, bytes]:
    """Return a model's files. `name`.json has the format and the other files' checksums."""
    files = {
        "encoder.json": _json_bytes({"kind": encoder.kind, "settings": encoder.settings()}),
        "encoder.safetensors": _weight_bytes(encoder.state_dict()),
        f"{name}.safetensors": _weight_bytes(head.state_dict()),
        f"{name}.settings.json.gz": gzip.compress(_json_bytes(settings), 6, mtime=0),
    }
    digests = {file: hashlib.sha256(content).hexdigest() for file, content in files.items()}
    manifest = {"format": FORMAT_VERSION, "sha256": digests}
    return files | {f"{name}.json": _json_bytes(manifest)}


@contextmanager
def unpack(
    name: str, files: Files, pool: EncoderPool | None
) -> Iterator[tuple[dict[str, Any], Encoder, dict[str, torch.Tensor]]]:
    """Yield the settings, the encoder and the head's weights. A misfit becomes a ModelError."""
    where = _locate(files, f"{name}.json")
    try:
        manifest = json.loads(_read(files, f"{name}.json"))
        if manifest["format"] not in range(1, FORMAT_VERSION + 1):
            raise ModelError(
                f"{where} has format {manifest['format']}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade spacy-ssprpn."
            )
        digests = manifest["sha256"]
        settings = read_settings(name, files)
        weights = safetensors.torch.load(_read_checked(files, f"{name}.safetensors", digests))
        description = json.loads(_read_checked(files, "encoder.json", digests))
        if manifest["format"] < FORMAT_VERSION:
            upgrade(settings, description)
        # Building a network draws random numbers, which must not disturb the caller's.
        with _loading, torch.random.fork_rng(devices=[]):
            yield settings, _load_encoder(files, description, digests, pool), weights
    except (ModelError, MemoryError, torch.OutOfMemoryError):
        raise
    except (ValueError, KeyError, TypeError, RuntimeError) as error:
        raise ModelError(f"{where} is corrupt ({error}). {_REMEDY}") from error


def read_settings(name: str, files: Files) -> dict[str, Any]:
    """Return a model's settings alone. Formats 1 and 2 have them beside the checksums."""
    manifest = json.loads(_read(files, f"{name}.json"))
    if "settings" in manifest:
        return manifest["settings"]
    packed = _read_checked(files, f"{name}.settings.json.gz", manifest["sha256"])
    return json.loads(gzip.decompress(packed))


def upgrade(settings: dict[str, Any], encoder: dict[str, Any]) -> None:
    """Rewrite the settings of a model of format 1 or 2, and of its encoder, as today's."""
    if encoder["kind"] == "transformer":
        shape = encoder["settings"]["shape"]
        shape.setdefault("attention_width", shape["width"])
        encoder["settings"].pop("kernels", None)
    if index := settings.get("rolesets"):
        settings.setdefault("scorer", "recurrent")
        # Labellers first trained in format 1 left the roles of a lemma's aliases out of `core`.
        if not index.pop("whole_verbs", False):
            table = bundled_lexicon().table("core_roles")
            stems = index["core"].items()
            index["core"] = {stem: table.get(stem.partition("_")[0], old) for stem, old in stems}


def _load_encoder(
    files: Files, description: dict[str, Any], digests: dict[str, str], pool: EncoderPool | None
) -> Encoder:
    key = tuple(digests[name] for name in _ENCODER_FILES)
    if pool is not None and (encoder := pool.get(key)) is not None:
        return encoder
    kind, settings = description["kind"], description["settings"]
    weights = safetensors.torch.load(_read_checked(files, "encoder.safetensors", digests))
    if kind == Adapters.kind:
        adapters = Adapters(weights, **settings)
        encoder = adapters.load_encoder("".join(digest[:16] for digest in key))
        encoder.adapters = adapters
    elif kind in Encoder.kinds:
        encoder = Encoder.kinds[kind](**settings)
        encoder.load_state_dict(weights)
    else:
        raise ModelError(
            f"{_locate(files, 'encoder.json')} needs the encoder class {kind}. "
            "Import the code that defines it before loading the model."
        )
    if pool is not None:
        pool[key], encoder.is_pooled = encoder, True
    return encoder.eval()


def _locate(files: Files, name: str) -> str:
    return str(files.path / name) if isinstance(files, Folder) else name


def _read(files: Files, name: str) -> bytes:
    content = files.get(name)
    if content is None:
        raise ModelError(f"{_locate(files, name)} is missing. {_REMEDY}")
    return content


def _read_checked(files: Files, name: str, digests: dict[str, str]) -> bytes:
    content = _read(files, name)
    if hashlib.sha256(content).hexdigest() != digests[name]:
        raise ModelError(f"{_locate(files, name)} is corrupt (wrong checksum). {_REMEDY}")
    return content


def _json_bytes(value: Any) -> bytes:
    # One line, so that a change of line endings cannot break the checksum.
    return json.dumps(value, separators=(",", ":")).encode()


def _weight_bytes(state: Mapping[str, torch.Tensor]) -> bytes:
    def smallest_exact(tensor: torch.Tensor) -> torch.Tensor:
        halved = tensor.half() if tensor.is_floating_point() else tensor
        return halved if torch.equal(halved.to(tensor.dtype), tensor) else tensor

    # Cloned, as safetensors refuses tied weights.
    return safetensors.torch.save(
        {k: smallest_exact(v.cpu()).contiguous().clone() for k, v in state.items()}
    )
