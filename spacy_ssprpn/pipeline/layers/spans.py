"""These layers score and label the spans of a sentence."""

import torch
from torch import Tensor, nn

from .basic import DISTANCE_BUCKETS, Dropout, Gelu, Linear, StateLinear, distance_bucket, gelu, pick


def span_mask(lengths: Tensor, size: int) -> Tensor:
    """Return a mask of [batch, first, last] that is true on the spans that exist."""
    words = torch.arange(size, device=lengths.device)
    return (words[:, None] <= words) & (words < lengths[:, None, None])


class SpanEdges(nn.Module):
    """Describes the start and the end of a span, each from the words on both sides of it."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.project = StateLinear(input_width, 4 * width)

    def forward(self, states: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """Map states [batch, words, input_width] to starts and ends, each [batch, words, width]."""
        first, last, before, after = self.project(states).chunk(4, -1)
        # Only `after` could carry padding into a real word.
        after = nn.functional.pad(after * real[..., None], (0, 0, -1, 1))
        return first + nn.functional.pad(before, (0, 0, 1, -1)), last + after


class SpanScorer(nn.Module):
    """Scores words i to j as a phrase, with the logit GELU(s_i)ᵀ W GELU(e_j) + b[j - i]."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.bilinear = Linear(width, width)
        self.by_length = nn.Parameter(torch.linspace(-1, -4, DISTANCE_BUCKETS))
        self.scale = width**-0.5

    def forward(self, starts: Tensor, ends: Tensor) -> Tensor:
        """Return the logits as [batch, first, last]."""
        words = torch.arange(starts.shape[1], device=starts.device)
        pairs = self.bilinear(gelu(starts)) @ gelu(ends).transpose(1, 2)
        return pairs.float() * self.scale + self.by_length[distance_bucket(words - words[:, None])]


class SpanClassifier(nn.Module):
    """Scores the labels of chosen spans, as W₂ GELU(W₁ GELU(s_i + e_j + length[j - i]))."""

    def __init__(self, width: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.by_length = nn.Embedding(DISTANCE_BUCKETS, width)
        nn.init.normal_(self.by_length.weight, std=0.1)
        self.output = nn.Sequential(
            Gelu(), Dropout(dropout), Linear(width, width), Gelu(), Linear(width, classes)
        )

    def forward(self, starts: Tensor, ends: Tensor, spans: Tensor) -> Tensor:
        """Return [spans, classes] for `spans` [spans, 3]: sentence, first word and last word."""
        row, first, last = spans.unbind(1)
        length = self.by_length(distance_bucket(last - first))
        return self.output(pick(starts, row, first) + pick(ends, row, last) + length).float()


class FunctionClassifier(nn.Module):
    """Scores the function tags of labelled phrases, as W GELU(s_i + e_j + label)."""

    def __init__(self, inputs: int, width: int, labels: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.edges = SpanEdges(inputs, width // 2)
        self.label = nn.Embedding(labels, width // 2)
        self.output = nn.Sequential(Gelu(), Dropout(dropout), Linear(width // 2, classes))

    def forward(self, states: Tensor, real: Tensor, spans: Tensor, labels: Tensor) -> Tensor:
        """Return [spans, classes] for `spans` [spans, 3] that have the `labels` [spans]."""
        starts, ends = self.edges(states, real)
        row, first, last = spans.unbind(1)
        hidden = pick(starts, row, first) + pick(ends, row, last) + self.label(labels)
        return self.output(hidden).float()
