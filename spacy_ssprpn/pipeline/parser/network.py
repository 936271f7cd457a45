"""Puts the parser's head together, which scores every word and span."""

from typing import NamedTuple

from torch import Tensor, nn

from ..encoders.base import Encoder
from ..layers.basic import length_mask, pad_ids
from ..layers.spans import FunctionClassifier, SpanClassifier, SpanEdges, SpanScorer
from .distance_head import DistanceHead
from .labels import TreeLabels


class ParserScores(NamedTuple):
    """Holds a batch's scores, and the vectors from which labels and distances are scored later."""

    states: Tensor  # [batch, words, encoder width]
    lengths: list[int]
    real: Tensor  # [batch, words]: true on words, false on padding
    starts: Tensor  # [batch, words, width]
    ends: Tensor  # [batch, words, width]
    phrases: Tensor  # [batch, first, last]: logit that a span is a phrase
    tags: Tensor  # [batch, words, tags]: logits


class ParserHead(nn.Module):
    def __init__(self, encoder: Encoder, width: int, labels: TreeLabels, dropout: float) -> None:
        super().__init__()
        self.distances = DistanceHead(encoder.width, encoder.causal)
        self.edges = SpanEdges(encoder.width, width)
        self.spans = SpanScorer(width)
        self.chains = SpanClassifier(width, len(labels.chains), dropout)
        self.tags = nn.Linear(encoder.width, len(labels.tags))
        if labels.has_functions:
            counts = len(labels.phrases), len(labels.functions)
            self.functions = FunctionClassifier(encoder.width, width, *counts, dropout)

    def forward(self, states: Tensor, lengths: list[int]) -> ParserScores:
        real = length_mask(pad_ids([lengths], states.device)[0], states.shape[1])
        starts, ends = self.edges(states, real)
        phrases, tags = self.spans(starts, ends), self.tags(states).float()
        return ParserScores(states, lengths, real, starts, ends, phrases, tags)
