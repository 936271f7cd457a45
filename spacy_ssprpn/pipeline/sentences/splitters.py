"""Defines the two ways to find sentences, and their files in a saved component."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np
import safetensors.numpy

from ...annotations.sentences import TokenTable
from ...errors import ModelError
from .learned import learned_starts
from .network import Network
from .rules import guess_starts

FORMAT_VERSION = 1
BUNDLED = Path(__file__).parents[2] / "bundled" / "boundaries"
_INDEX, _WEIGHTS = "boundaries.json", "boundaries.safetensors"
FILES = (_INDEX, _WEIGHTS)


class Splitter(Protocol):
    """Decides where sentences start, and can be saved with a component."""

    def starts(self, tables: Sequence[TokenTable]) -> list[list[int]]:
        """Return the indices of each Doc's sentence-initial tokens, respecting `is_sent_start`."""

    def to_files(self) -> dict[str, bytes]: ...


class RuleSplitter:
    def starts(self, tables: Sequence[TokenTable]) -> list[list[int]]:
        return [list(guess_starts(table.doc)) for table in tables]

    def to_files(self) -> dict[str, bytes]:
        return {_INDEX: _index("rules")}


class LearnedSplitter:
    """Finds sentences with the boundary model. Without `weights` it uses the bundled ones."""

    def __init__(self, weights: bytes | None = None) -> None:
        self._weights = weights

    @classmethod
    def trained(cls, features: Sequence[str], arrays: dict[str, np.ndarray]) -> "LearnedSplitter":
        names = np.frombuffer(json.dumps(features, separators=(",", ":")).encode(), np.uint8)
        halved = {name: array.astype(np.float16) for name, array in arrays.items()}
        return cls(safetensors.numpy.save(halved | {"features": names}))

    @property
    def weights(self) -> bytes:
        return self._weights or _bundled_weights()

    def starts(self, tables: Sequence[TokenTable]) -> list[list[int]]:
        return learned_starts(_network(self.weights), tables) if tables else []

    def to_files(self) -> dict[str, bytes]:
        digest = hashlib.sha256(self.weights).hexdigest()
        return {_INDEX: _index("learned", sha256=digest), _WEIGHTS: self.weights}


RULES = RuleSplitter()


def default_splitter(lang: str) -> Splitter:
    return LearnedSplitter() if lang == "en" else RULES


def read_splitter(files: Mapping[str, bytes], source: object) -> Splitter:
    """Return the splitter that a saved component holds. One with neither file uses the rules."""
    if _INDEX not in files and _WEIGHTS not in files:
        return RULES
    remedy = "Save the pipeline again, or copy it whole."
    try:
        index = json.loads(files[_INDEX])
        if index["format"] != FORMAT_VERSION:
            raise ModelError(
                f"{_INDEX} in {source} has format {index['format']}, and this release reads "
                f"format {FORMAT_VERSION}. Upgrade spacy-ssprpn."
            )
        if index["method"] == "rules":
            return RULES
        weights = files[_WEIGHTS]
        if hashlib.sha256(weights).hexdigest() != index["sha256"]:
            raise ModelError(f"{_WEIGHTS} in {source} is corrupt (wrong checksum). {remedy}")
    except ModelError:
        raise
    except KeyError as error:
        raise ModelError(f"The boundary model in {source} lacks {error}. {remedy}") from error
    except (ValueError, TypeError) as error:
        raise ModelError(f"{_INDEX} in {source} is corrupt ({error}). {remedy}") from error
    return LearnedSplitter(weights)


def _index(method: str, **more: str) -> bytes:
    return json.dumps({"format": FORMAT_VERSION, "method": method, **more}).encode()


@cache
def _bundled_weights() -> bytes:
    files = {name: (BUNDLED / name).read_bytes() for name in FILES}
    return read_splitter(files, BUNDLED).to_files()[_WEIGHTS]


@lru_cache(maxsize=4)
def _network(weights: bytes) -> Network:
    """Build the network once for all components that hold the same weights."""
    arrays = safetensors.numpy.load(weights)
    return Network(json.loads(arrays.pop("features").tobytes()), arrays)
