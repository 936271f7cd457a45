"""Keeps a model near its starting weights, and lets its new labels catch up."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from ...pipeline.encoders.transformer import TransformerEncoder
from ...pipeline.labeller.predicates import RolesetFeatures
from ...pipeline.models.base import Model


def fix_lower_layers(models: Sequence[Model]) -> None:
    """Stop the embeddings and the lower half of each transformer from learning."""
    for encoder in {model.encoder for model in models}:
        if isinstance(encoder, TransformerEncoder):
            encoder.requires_grad_(False)
            encoder.layers[len(encoder.layers) // 2 :].requires_grad_(True)


class InitialWeights:
    """Remembers the weights that training will change, except those of new labels."""

    def __init__(self, models: Sequence[Model], first_new_rows: Mapping[Any, int]) -> None:
        self._starts = [
            (layer, name, value.detach()[: first_new_rows.get(layer)].clone())
            for layer in nn.ModuleList(models).modules()
            for name, value in layer.named_parameters(recurse=False)
            if value.requires_grad and not isinstance(layer, RolesetFeatures)
        ]

    @torch.no_grad()
    def interpolate(self, share: float) -> None:
        """Move the weights this share of the way back to where they started."""
        for layer, name, start in self._starts:
            getattr(layer, name)[: len(start)].lerp_(start, share)


class _ScaledRows(nn.Module):
    def __init__(self, scales: Tensor) -> None:
        super().__init__()
        self.scales = scales  # [rows, 1]

    def forward(self, stored: Tensor) -> Tensor:
        return stored * self.scales

    def right_inverse(self, weight: Tensor) -> Tensor:
        return weight / self.scales


@contextmanager
def raise_rate_of_new_labels(first_rows: Mapping[nn.Linear, int], factor: float) -> Iterator[None]:
    """Train each layer's rows from its `first_rows` on at `factor` times the rate.

    AdamW's steps have the same size at any scale, so storing a row smaller makes it move faster.
    """
    for layer, first in first_rows.items():
        scales = torch.ones_like(layer.weight[:, :1])
        scales[first:] = factor
        parametrize.register_parametrization(layer, "weight", _ScaledRows(scales))
    try:
        yield
    finally:
        for layer in first_rows:
            parametrize.remove_parametrizations(layer, "weight")
