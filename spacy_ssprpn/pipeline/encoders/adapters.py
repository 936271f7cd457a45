"""Low-rank adapters (Hu et al. 2022) store a model as a small change to a published encoder.

Training leaves the encoder's weights W as they are, and learns W + 2 · up · down for the products
of its upper layers. Loading fetches the encoder, adds that change, quantises the sum and caches it.
"""

import hashlib
import json
import warnings
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, ClassVar

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from ...errors import ModelError, SettingError
from ...files import atomic_path
from ..layers.basic import Linear
from ..layers.quantised import TrainableLinear
from .pretrained import load_pretrained, pretrained_folder
from .transformer import TransformerEncoder

_SCALE = 2
_PRODUCTS = ("query_key_value", "attention_output", "expand", "contract")
# Raise this when a cached encoder would no longer be what merging gives.
_CACHE_VERSION = 1


@dataclass
class Adapters:
    """Holds what was trained, and names the encoder that it belongs to."""

    kind: ClassVar[str] = "adapters"

    weights: dict[str, Tensor]  # `down` [rank, inputs] and `up` [outputs, rank] of each product
    name: str
    revision: str | None
    depth: int
    fingerprint: str
    options: dict[str, float]  # the encoder's dropout and learning rate

    def settings(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)[1:]}

    def state_dict(self) -> dict[str, Tensor]:
        return {name: value.detach().half() for name, value in self.weights.items()}

    def load_encoder(self, key: str) -> TransformerEncoder:
        """Return the merged encoder in int8. `key` identifies these adapters in the cache."""
        from huggingface_hub.constants import HF_ASSETS_CACHE

        path = Path(HF_ASSETS_CACHE, "spacy-ssprpn", f"{key}-{_CACHE_VERSION}.safetensors")
        # Whatever is wrong with the cached file, merging again mends it.
        with suppress(OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError):
            return _read_cached(path)
        encoder = self._merge()
        try:
            with atomic_path(path) as scratch:
                save_file(
                    encoder.state_dict(), scratch, {"encoder": json.dumps(encoder.settings())}
                )
        except (OSError, SafetensorError) as error:
            warnings.warn(
                f"The merged encoder cannot be cached ({error}), so the next load will be as slow. "
                "Set HF_ASSETS_CACHE to a folder that can be written.",
                stacklevel=2,
            )
        return encoder

    def _merge(self) -> TransformerEncoder:
        folder = pretrained_folder(self.name, self.revision)
        options: dict[str, Any] = self.options
        encoder = load_pretrained(str(folder), self.depth, **options)
        if _fingerprint(encoder) != self.fingerprint:
            raise ModelError(
                f"{folder} has other weights than the {self.name} that this model was trained on."
            )
        state = encoder.state_dict()
        for product in {name.rpartition(".")[0] for name in self.weights}:
            up, down = (self.weights[f"{product}.{part}"] for part in ("up", "down"))
            state[f"{product}.weight"] += _change(up, down)
        return encoder.frozen_copy()


class AdaptedLinear(nn.Module):
    """Trains an adapter beside a fixed layer, and is saved as one plain layer with their sum."""

    def __init__(self, fixed: TrainableLinear, rank: int) -> None:
        super().__init__()
        self.fixed = fixed
        self.down = Linear(fixed.in_features, rank, bias=False)
        self.up = Linear(rank, fixed.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.fixed(inputs) + self.up(_SCALE * self.down(inputs))

    def state_dict(self, *, destination: Any, prefix: str, **_: Any) -> Any:  # type: ignore[override]
        change = _change(self.up.weight, self.down.weight)
        destination[f"{prefix}weight"] = self.fixed.weight.detach() + change
        destination[f"{prefix}bias"] = self.fixed.bias.detach()
        return destination


def load_with_adapters(
    name: str, depth: int | None, revision: str | None, rank: int, first_layer: int, **options: Any
) -> TransformerEncoder:
    """Load a pretrained encoder in which only new adapters, from `first_layer` up, will learn."""
    folder = pretrained_folder(name, revision)
    encoder = load_pretrained(str(folder), depth, **options).requires_grad_(False)
    if not 0 <= first_layer < encoder.shape.depth or rank < 1:
        raise SettingError(
            f"adapter_rank must be at least 1, and first_adapted_layer from 0 to "
            f"{encoder.shape.depth - 1}. They are {rank} and {first_layer}."
        )
    if Path(name).is_dir():
        name = str(folder.resolve())
    elif folder.parent.name == "snapshots":  # the hub names that folder after its commit
        revision = folder.name
    adapters = Adapters({}, name, revision, encoder.shape.depth, _fingerprint(encoder), options)
    for index in range(first_layer, encoder.shape.depth):
        for product in _PRODUCTS:
            adapted = AdaptedLinear(getattr(encoder.layers[index], product), rank)
            setattr(encoder.layers[index], product, adapted)
            adapters.weights[f"layers.{index}.{product}.down"] = adapted.down.weight
            adapters.weights[f"layers.{index}.{product}.up"] = adapted.up.weight
    encoder.adapters = adapters
    return encoder


def _change(up: Tensor, down: Tensor) -> Tensor:
    """Return what an adapter adds to its layer's weights, from the float16 that is stored."""
    return _SCALE * up.detach().half().float() @ down.detach().half().float()


def _fingerprint(encoder: TransformerEncoder) -> str:
    """Return a checksum of one layer, which tells an encoder from others of the same shape."""
    return hashlib.sha256(encoder.layers[-1].contract.weight.detach().numpy()).hexdigest()


def _read_cached(path: Path) -> TransformerEncoder:
    with safe_open(path, "pt") as file:
        state = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (no mapping)
        encoder = TransformerEncoder(**json.loads(file.metadata()["encoder"]))
    encoder.load_state_dict(state, assign=True)
    return encoder
