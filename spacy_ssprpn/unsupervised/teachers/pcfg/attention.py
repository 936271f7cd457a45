"""Scores spans with a pretrained encoder: little attention crosses the edge of a phrase."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from ....pipeline.encoders.transformer import TransformerEncoder
from ....pipeline.layers.basic import to_device
from ...text.lines import Line

_LAYERS_READ = 3


def read_attention(
    encoder: TransformerEncoder, lines: Sequence[Line], mirrored: bool
) -> tuple[Tensor, Tensor]:
    """Return span scores [lines, n + 1, n + 1] and vectors [lines, n, width] for n words a line.

    `mirrored` lines come backwards, and the encoder gets them the right way round.
    """
    if not mirrored:
        links, vectors = _read(encoder, lines)
        return closedness(links), vectors
    links, vectors = _read(encoder, [line.mirrored() for line in lines])
    return closedness(links.flip(1, 2)), vectors.flip(1)


@torch.no_grad()
def _read(encoder: TransformerEncoder, lines: Sequence[Line]) -> tuple[Tensor, Tensor]:
    """Return the squared attention between words, [lines, n, n], and the vectors of the words."""
    prepared = encoder.prepare([line.tokens for line in lines])
    at = np.array([line.positions for line in lines])
    firsts, lasts = prepared.edges  # [lines, tokens]
    counts = np.array([[len(line.tokens)] for line in lines])
    starts, ends = firsts[:, :1] - 1, np.take_along_axis(lasts, counts - 1, 1) + 1
    pieces = starts + np.arange((ends - starts).max() + 1)  # [lines, most pieces]
    first, last = (np.take_along_axis(edge, at, 1)[..., None] for edge in (firsts, lasts))
    in_word = ((first <= pieces[:, None]) & (pieces[:, None] <= last))[:, None].astype("f")
    arrays = np.minimum(pieces, ends), (pieces > ends)[:, None, None], in_word
    rows, unreal, in_word = (to_device(values, encoder.device) for values in arrays)
    means = in_word / in_word.sum(-1, keepdim=True)

    batch, links, vectors = to_device(prepared, encoder.device), [], []
    states = encoder.embed(*batch.inputs)
    for index, layer in enumerate(encoder.layers):
        before, states = states, layer(states, batch.layout)
        if index >= len(encoder.layers) - _LAYERS_READ:
            parts = layer.query_key_value(before)[rows].unflatten(2, (3, layer.heads, -1))
            query, key, _ = parts.permute(2, 0, 3, 1, 4)  # [lines, heads, pieces, head width]
            scores = (query @ key.mT * key.shape[-1] ** -0.5).masked_fill(unreal, -torch.inf)
            # Squaring favours the heads that pick one word.
            links.append((means @ scores.softmax(-1) @ in_word.mT).square().mean(1))
            vectors.append(means[:, 0] @ states[rows])
    return torch.stack(links).mean(0), vectors[0]


def closedness(links: Tensor) -> Tensor:
    """Score how little attention leaves each span: -log of its normalised cut, centred by width."""
    count = links.shape[-1]
    links = (links + links.mT + 1e-6) * (1 - torch.eye(count, device=links.device))
    for _ in range(2):  # so that each word has about as much in all
        scale = links.sum(-1).rsqrt()
        links = links * scale[:, :, None] * scale[:, None, :]
    summed = pad(links.cumsum(1).cumsum(2), (1, 0, 1, 0))
    corners, degrees = summed.diagonal(0, 1, 2), summed[:, :, -1]
    inside = corners[:, :, None] + corners[:, None, :] - 2 * summed
    volume = degrees[:, None, :] - degrees[:, :, None]
    chance = volume * (1 - volume / degrees[:, -1:, None])
    cuts = ((volume - inside).clamp_min(1e-3) / chance.clamp_min(1e-3)).log()
    scores = torch.zeros_like(cuts)
    for width in range(2, count):
        of_width = cuts.diagonal(width, 1, 2)
        scores.diagonal(width, 1, 2).copy_(of_width.mean(1, keepdim=True) - of_width)
    return scores
