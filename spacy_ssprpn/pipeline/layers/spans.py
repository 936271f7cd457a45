"""Scoring and labelling the spans of a sentence."""

import torch
from torch import Tensor, nn

from .basic import DISTANCE_BUCKETS, Dropout, Gelu, Linear, StateLinear, distance_bucket, gelu, pick


def span_mask(lengths: Tensor, size: int) -> Tensor:
    """[batch, first word, last word], true on the real spans."""
    words = torch.arange(size, device=lengths.device)
    return (words[:, None] <= words) & (words < lengths[:, None, None])


class SpanEdges(nn.Module):
    """Vectors for a span that starts or ends at each word, from both sides of that edge."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.project = StateLinear(input_width, 4 * width)

    def forward(self, states: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """`states` is [batch, words, input_width]; both results are [batch, words, width]."""
        first, last, before, after = self.project(states).chunk(4, -1)
        # Only `after` could carry padding into a real word.
        after = nn.functional.pad(after * real[..., None], (0, 0, -1, 1))
        return first + nn.functional.pad(before, (0, 0, 1, -1)), last + after


class SpanScorer(nn.Module):
    """logit P(words i..j are a phrase) = GELU(s_i)ᵀ W GELU(e_j) + b[j - i]"""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.bilinear = Linear(width, width)
        self.by_length = nn.Parameter(torch.linspace(-1, -4, DISTANCE_BUCKETS))
        self.scale = width**-0.5

    def forward(self, starts: Tensor, ends: Tensor) -> Tensor:
        """[batch, first word, last word]"""
        words = torch.arange(starts.shape[1], device=starts.device)
        pairs = self.bilinear(gelu(starts)) @ gelu(ends).transpose(1, 2)
        return pairs.float() * self.scale + self.by_length[distance_bucket(words - words[:, None])]


class SpanClassifier(nn.Module):
    """Label logits for chosen spans: W₂ GELU(W₁ GELU(s_i + e_j + length[j - i]))"""

    def __init__(self, width: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.by_length = nn.Embedding(DISTANCE_BUCKETS, width)
        nn.init.normal_(self.by_length.weight, std=0.1)
        self.output = nn.Sequential(
            Gelu(), Dropout(dropout), Linear(width, width), Gelu(), Linear(width, classes)
        )

    def forward(self, starts: Tensor, ends: Tensor, spans: Tensor) -> Tensor:
        """`spans` is [spans, 3]: sentence, first word, last word. Returns [spans, classes]."""
        row, first, last = spans.unbind(1)
        length = self.by_length(distance_bucket(last - first))
        return self.output(pick(starts, row, first) + pick(ends, row, last) + length).float()


class FunctionClassifier(nn.Module):
    """Function-tag logits for labelled phrases: W GELU(s_i + e_j + label)"""

    def __init__(self, inputs: int, width: int, labels: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.edges = SpanEdges(inputs, width // 2)
        self.label = nn.Embedding(labels, width // 2)
        self.output = nn.Sequential(Gelu(), Dropout(dropout), Linear(width // 2, classes))

    def forward(self, states: Tensor, real: Tensor, spans: Tensor, labels: Tensor) -> Tensor:
        """`spans` is [spans, 3] as above, and `labels` is [spans]. Returns [spans, classes]."""
        starts, ends = self.edges(states, real)
        row, first, last = spans.unbind(1)
        hidden = pick(starts, row, first) + pick(ends, row, last) + self.label(labels)
        return self.output(hidden).float()
