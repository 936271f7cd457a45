"""Keeping a model near its starting weights, so that it forgets little."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import torch
from torch import nn

from ...pipeline.encoders.transformer import TransformerEncoder
from ...pipeline.labeller.heads import RolesetFeatures
from ...pipeline.models.base import Model


@contextmanager
def lower_layers_fixed(models: Sequence[Model]) -> Iterator[None]:
    """The embeddings and the lower half of each transformer."""
    fixed: list[nn.Parameter] = []
    for encoder in {model.encoder for model in models}:
        if isinstance(encoder, TransformerEncoder):
            upper = set(encoder.layers[len(encoder.layers) // 2 :].parameters())
            fixed += (p for p in encoder.parameters() if p.requires_grad and p not in upper)
    for parameter in fixed:
        parameter.requires_grad_(False)
    try:
        yield
    finally:
        for parameter in fixed:
            parameter.requires_grad_(True)


@contextmanager
def drawn_back(
    models: Sequence[Model], share: float, first_new_rows: Mapping[nn.Linear, int]
) -> Iterator[None]:
    """Undo this `share` of what the block does to the weights.

    New labels and the senses of each lemma keep all that they have learnt.
    """
    starts = [
        (layer, name, value.detach()[: _old_rows(layer, first_new_rows)].clone())
        for layer in nn.ModuleList(models).modules()
        for name, value in layer.named_parameters(recurse=False)
        if value.requires_grad and not isinstance(layer, RolesetFeatures)
    ]
    yield
    with torch.no_grad():
        for layer, name, start in starts:
            getattr(layer, name)[: len(start)].lerp_(start, share)


def _old_rows(layer: nn.Module, first_new_rows: Mapping[nn.Linear, int]) -> int | None:
    return first_new_rows.get(layer) if isinstance(layer, nn.Linear) else None
