"""Defines what both argument scorers do: rate spans, keep the best, and give those their roles."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..layers.basic import (
    Dropout,
    Linear,
    StateLinear,
    full_precision,
    gelu,
    length_mask,
    pick,
    running_sums,
)
from ..layers.spans import SpanEdges, SpanScorer

IMPOSSIBLE = -1e4
ROLESET_WIDTH = 48


class ArgumentScores(NamedTuple):
    phrases: Tensor  # [batch, first, last]: logit that a span is a phrase
    arguments: Tensor  # [frames, first, last]: logit that a span is an argument
    candidates: Tensor  # [frames, candidates]: first * words + last
    roles: Tensor  # [frames, candidates, roles]: logits, null first


class ArgumentScorer(nn.Module):
    """Picks the likeliest spans for each predicate, and lets them compete for the roles.

    A subclass's `forward` takes the states [batch, words, input_width], the lengths [batch], and
    for each frame its sentence, its predicate's position and its roleset's vector. In training,
    `favoured` [frames, first, last] marks the spans that must be among the candidates.
    """

    most_candidates: int

    def __init__(self, input_width: int, width: int, roles: int, dropout: float) -> None:
        super().__init__()
        self.role_width = 3 * width // 2
        self.phrase_edges = SpanEdges(input_width, width)
        self.phrases = SpanScorer(width)
        self.content = StateLinear(input_width, 2 * self.role_width)
        self.competition = _Competition(self.role_width, dropout)
        self.output = Linear(self.role_width, roles)
        self.dropout = Dropout(dropout)

    def _phrases(self, states: Tensor, lengths: Tensor) -> Tensor:
        """Return the logit that each span is a phrase, [batch, first, last]."""
        return self.phrases(*self.phrase_edges(states, length_mask(lengths, states.shape[1])))

    def _candidates(self, arguments: Tensor, favoured: Tensor | None) -> Tensor:
        """Return the cells of the best spans in [frames, first, last], as [frames, candidates]."""
        ranking = arguments.detach() if favoured is None else arguments.detach() + 100 * favoured
        return ranking.flatten(1).topk(min(self.most_candidates, ranking[0].numel())).indices

    def _content(self, states: Tensor, rows: Tensor, first: Tensor, last: Tensor) -> Tensor:
        """Describe each candidate by its first word, often a preposition, and its mean word."""
        opening, body = self.content(states).float().chunk(2, dim=-1)
        sums = running_sums(body)
        total = pick(sums, rows, last + 1).sub_(pick(sums, rows, first))
        return pick(opening, rows, first).addcdiv_(
            total, (last - first + 1.0).clamp_min(1)[..., None]
        )

    def _roles(self, hidden: Tensor, strength: Tensor) -> Tensor:
        """Return role logits [frames, candidates, roles]. A strong span is less likely null."""
        roles = self.output(self.competition(hidden, strength > IMPOSSIBLE)).float()
        return torch.cat([roles[..., :1] - strength[..., None], roles[..., 1:]], dim=-1)


class _Competition(nn.Module):
    """Lets the candidates of a predicate attend to each other, in one layer."""

    def __init__(self, width: int, dropout: float, heads: int = 4) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.query_key_value = Linear(width, 3 * (width // 2))
        self.mix = Linear(width + width // 2, width)
        self.dropout = Dropout(dropout)

    def forward(self, hidden: Tensor, real: Tensor) -> Tensor:
        """Map [frames, candidates, width] to the same shape."""
        hidden = self.dropout(self.norm(gelu(hidden)))
        projected = self.query_key_value(hidden).float().unflatten(-1, (3, self.heads, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4)  # [frames, heads, candidates, d]
        with full_precision(hidden.device):
            bias = IMPOSSIBLE * (~real)[:, None, None, :].float()
            rivals = nn.functional.scaled_dot_product_attention(query, key, value, bias)
        mixed = self.mix(torch.cat([hidden, rivals.transpose(1, 2).flatten(2)], dim=-1))
        return hidden + self.dropout(gelu(mixed))
