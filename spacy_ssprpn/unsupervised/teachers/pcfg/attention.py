"""Score spans with a pretrained encoder: little attention crosses the edge of a phrase."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from ....pipeline.encoders.transformer import TransformerEncoder, TransformerLayer
from ...text.lines import Line

_LAYERS_READ = 3


class AttentionReader:
    """Reads lines with an encoder, which gets `mirrored` lines the right way round."""

    def __init__(self, encoder: TransformerEncoder, mirrored: bool) -> None:
        self.encoder, self.mirrored = encoder.eval(), mirrored
        self._projected: list[Tensor] = []
        self._states: list[Tensor] = []
        layers = list(encoder.layers)[-_LAYERS_READ:]
        layers[0].register_forward_hook(lambda _layer, _inputs, output: self._states.append(output))
        for layer in layers:
            cast(TransformerLayer, layer).query_key_value.register_forward_hook(
                lambda _layer, _inputs, output: self._projected.append(output)
            )

    def __call__(self, lines: Sequence[Line]) -> tuple[Tensor, Tensor]:
        """Return span scores [lines, n + 1, n + 1] and word vectors [lines, n, width]."""
        if not self.mirrored:
            links, vectors = self._read(lines)
            return closedness(links), vectors
        links, vectors = self._read([line.mirrored() for line in lines])
        return closedness(links.flip(1, 2)), vectors.flip(1)

    @torch.no_grad()
    def _read(self, lines: Sequence[Line]) -> tuple[Tensor, Tensor]:
        """Return the squared attention between words, [lines, n, n], and the vectors of words."""
        self._projected.clear()
        self._states.clear()
        tokens, device = [line.tokens for line in lines], self.encoder.device
        self.encoder(tokens)
        firsts, lasts = self.encoder.splitter.pack(tokens).edges  # [lines, tokens]
        starts, ends = firsts[:, :1] - 1, lasts.max(1, keepdims=True) + 1
        pieces = starts + np.arange((ends - starts).max() + 1)  # [lines, most pieces]
        at = np.array([line.positions for line in lines])
        first, last = (np.take_along_axis(edge, at, 1)[..., None] for edge in (firsts, lasts))
        rows, unreal, in_word = (
            torch.from_numpy(values).to(device)
            for values in (
                np.minimum(pieces, ends),
                (pieces > ends)[:, None, None],
                ((first <= pieces[:, None]) & (pieces[:, None] <= last))[:, None].astype("f"),
            )
        )
        links, means = [], in_word / in_word.sum(-1, keepdim=True)
        for projected in self._projected:
            parts = projected[rows].unflatten(2, (3, self.encoder.shape.heads, -1))
            query, key, _ = parts.permute(2, 0, 3, 1, 4)  # [lines, heads, pieces, head width]
            scores = (query @ key.mT * key.shape[-1] ** -0.5).masked_fill(unreal, -torch.inf)
            words = means @ scores.softmax(-1) @ in_word.mT
            links.append(words.square().mean(1))
        return torch.stack(links).mean(0), means[:, 0] @ self._states[0][rows]


def closedness(links: Tensor) -> Tensor:
    """Return minus the log of each span's normalised cut, centred among the spans of its width."""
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
