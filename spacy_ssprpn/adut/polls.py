"""Collects the base labeller's answers for one predicate, from its sentence and each variant."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..structures.frames import ScoredFrame
from ..structures.trees import Extent
from .projection import SpanScores
from .variants import Target

Words = tuple[str, ...]


class Vote(NamedTuple):
    """Holds the base's answer for one variant, in the source's positions and labels.

    `share` is the fraction of the sentence's trees that led to this variant.
    """

    transformation: str
    words: tuple[str, ...]
    spans: SpanScores
    covered: frozenset[int]
    share: float = 1.0

    def sees(self, extent: Extent) -> bool:
        """Tell whether the variant kept both ends of a span, and so has a say on it."""
        return extent[0] in self.covered and extent[1] - 1 in self.covered


@dataclass(slots=True)
class Poll:
    """Holds the base's `original` frame for one predicate, and the votes of its variants.

    `passed_over` has (transformation, words, why) for the variants with no vote. A frame that
    reached the gate has a `target`, and the names of the transformations `tried`.
    """

    original: ScoredFrame
    votes: list[Vote] = field(default_factory=list)
    passed_over: list[tuple[str, Words, str]] = field(default_factory=list)
    target: Target | None = None
    tried: Sequence[str] = ()
    trust: float = 0.0


def combine(original: ScoredFrame, weighted: Sequence[tuple[Vote, float]]) -> ScoredFrame:
    """Average each span's role probabilities over the original (weight 1) and votes that see it."""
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
    return replace(original, spans=means)


def doubt(frame: ScoredFrame) -> float:
    """Return the expected number of wrongly labelled spans, by the frame's own probabilities."""
    total = 0.0
    for labels in frame.spans.values():
        total += 1 - max(1 - sum(labels.values()), 0.0, *labels.values())
    return total
