"""Averaging the votes on each span."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..structures.frames import ScoredFrame
from ..structures.trees import Extent
from .projection import SpanScores


class Vote(NamedTuple):
    """What the base said about one variant, in the source's positions and labels.

    `share` is the fraction of the sentence's analyses that led to this variant.
    """

    transformation: str
    words: tuple[str, ...]
    spans: SpanScores
    covered: frozenset[int]
    share: float = 1.0

    def sees(self, extent: Extent) -> bool:
        """A variant that kept both ends of a span and did not propose it votes for null."""
        return extent[0] in self.covered and extent[1] - 1 in self.covered


def combine(
    original: ScoredFrame, votes: Sequence[Vote], weights: Mapping[str, float]
) -> ScoredFrame:
    """The weighted mean over the sentence itself and the variants that could see each span.

    The sentence has weight 1, and so has a transformation that `weights` does not list.
    """
    if not votes:
        return original
    weighted = [(vote, vote.share * weights.get(vote.transformation, 1.0)) for vote in votes]
    sums = {extent: dict(labels) for extent, labels in original.spans.items()}
    for vote, weight in weighted:
        for extent, labels in vote.spans.items():
            scores = sums.setdefault(extent, {})
            for label, probability in labels.items():
                scores[label] = scores.get(label, 0.0) + weight * probability
    means = {}
    for extent, scores in sums.items():
        total = 1 + sum(weight for vote, weight in weighted if vote.sees(extent))
        means[extent] = {label: score / total for label, score in scores.items()}
    return ScoredFrame(original.predicate, original.roleset, means, original.factuality)


def doubt(frame: ScoredFrame) -> float:
    """How many of its decisions on spans the base itself expects to be wrong."""
    total = 0.0
    for labels in frame.spans.values():
        total += 1 - max(1 - sum(labels.values()), 0.0, *labels.values())
    return total
