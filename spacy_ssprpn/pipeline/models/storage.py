"""Models as named files: JSON and safetensors, with a format version and checksums."""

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
from ..encoders.base import Encoder

FORMAT_VERSION = 2
Files = Mapping[str, bytes]
# Frozen encoders by the checksums of their files.
EncoderPool = MutableMapping[tuple[str | bool, ...], Encoder]

_ENCODER_FILES = ("encoder.json", "encoder.safetensors")
_REMEDY = "Copy the model again, or reinstall the package that holds it."

_loading = threading.Lock()


class Folder(Mapping[str, bytes]):
    """The files of a folder, read when asked for."""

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
    name: str, settings: dict[str, Any], encoder: Encoder, head: nn.Module
) -> dict[str, bytes]:
    """`name.json` holds the settings, and the checksums of the other three files."""
    files = {
        "encoder.json": _json_bytes({"kind": encoder.kind, "settings": encoder.settings()}),
        "encoder.safetensors": _weight_bytes(encoder),
        f"{name}.safetensors": _weight_bytes(head),
    }
    digests = {file: hashlib.sha256(content).hexdigest() for file, content in files.items()}
    manifest = {"format": FORMAT_VERSION, "sha256": digests, "settings": settings}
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
        weights = safetensors.torch.load(_read_checked(files, f"{name}.safetensors", digests))
        # Building a network draws random numbers, which must not disturb the caller's.
        with _loading, torch.random.fork_rng(devices=[]):
            yield (
                manifest["settings"],
                _load_encoder(files, manifest, {} if pool is None else pool),
                weights,
            )
    except (ModelError, MemoryError, torch.OutOfMemoryError):
        raise
    except (ValueError, KeyError, TypeError, RuntimeError) as error:
        raise ModelError(f"{where} is corrupt ({error}). {_REMEDY}") from error


def _load_encoder(files: Files, manifest: dict[str, Any], pool: EncoderPool) -> Encoder:
    digests, is_first_format = manifest["sha256"], manifest["format"] == 1
    description, weights = (_read_checked(files, name, digests) for name in _ENCODER_FILES)
    key = (*(digests[name] for name in _ENCODER_FILES), is_first_format)
    encoder = pool.get(key)
    if encoder is None:
        stored = json.loads(description)
        if stored["kind"] not in Encoder.kinds:
            raise ModelError(
                f"{_locate(files, 'encoder.json')} needs the encoder class {stored['kind']}. "
                "Import the code that defines it before loading the model."
            )
        if is_first_format and stored["kind"] == "transformer":
            # The kernels round differently, and these models keep their results to the last digit.
            stored["settings"]["kernels"] = False
        encoder = Encoder.kinds[stored["kind"]](**stored["settings"])
        encoder.load_state_dict(safetensors.torch.load(weights))
        encoder.eval()
        if encoder.frozen:
            pool[key] = encoder
    return encoder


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


def _weight_bytes(module: nn.Module) -> bytes:
    def smallest_exact(tensor: torch.Tensor) -> torch.Tensor:
        halved = tensor.half() if tensor.is_floating_point() else tensor
        return halved if torch.equal(halved.to(tensor.dtype), tensor) else tensor

    # Cloned, as safetensors refuses tied weights.
    state = module.state_dict()
    return safetensors.torch.save(
        {k: smallest_exact(v.cpu()).contiguous().clone() for k, v in state.items()}
    )
