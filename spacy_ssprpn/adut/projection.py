"""Carrying what the base said about a variant back to the source sentence."""

from collections import Counter
from collections.abc import Mapping

from ..structures.trees import Extent
from .variants import Variant

SpanScores = Mapping[Extent, Mapping[str, float]]


def project(variant: Variant, spans: SpanScores, predicate: int) -> SpanScores:
    """`spans` in the source's positions and labels. Spans that fall together add up."""
    sizes = Counter(origin for origin in variant.origins if origin)
    ranks = {origin: rank for rank, origin in enumerate(sorted(sizes))}
    projected: dict[Extent, dict[str, float]] = {}
    for (start, end), labels in spans.items():
        origins = _claimed([origin for origin in variant.origins[start:end] if origin], sizes)
        # Words that were moved apart or together make no span of the source.
        if not origins or ranks[max(origins)] - ranks[min(origins)] != len(origins) - 1:
            continue
        extent = min(origins)[0], max(origins)[1]
        if extent[0] <= predicate < extent[1]:
            continue
        for label, probability in labels.items():
            if role := variant.source_label(label):
                scores = projected.setdefault(extent, {})
                scores[role] = scores.get(role, 0.0) + probability
    for scores in projected.values():
        if (total := sum(scores.values())) > 1:
            scores.update({label: score / total for label, score in scores.items()})
    return projected


def _claimed(origins: list[Extent], sizes: Counter[Extent]) -> list[Extent]:
    """The origins of which a span has half the words or more, or else the one it has most of."""
    counts = Counter(origins)
    claimed = [origin for origin, count in counts.items() if 2 * count >= sizes[origin]]
    return claimed or [origin for origin, _ in counts.most_common(1)]


def covered_words(variant: Variant) -> frozenset[int]:
    """The source positions that some word of the variant stands for."""
    return frozenset(i for origin in set(variant.origins) if origin for i in range(*origin))
