"""Carries what the base said about a variant back to the source sentence."""

from collections.abc import Mapping

from ..structures.trees import Extent
from .variants import Variant

SpanScores = Mapping[Extent, Mapping[str, float]]


def project(variant: Variant, spans: SpanScores, predicate: int) -> SpanScores:
    """Return `spans` in the source's positions and labels. Spans that fall together add up."""
    projected: dict[Extent, dict[str, float]] = {}
    for span, labels in spans.items():
        for extent, part in _sources(variant, span):
            if extent[0] <= predicate < extent[1]:
                continue
            for label, probability in labels.items():
                if role := variant.source_label(label):
                    scores = projected.setdefault(extent, {})
                    scores[role] = scores.get(role, 0.0) + part * probability
    for scores in projected.values():
        if (total := sum(scores.values())) > 1:
            scores.update({label: score / total for label, score in scores.items()})
    return projected


def _sources(variant: Variant, span: Extent) -> list[tuple[Extent, float]]:
    """Return the source spans that a span stands for, each with its part of the probability."""
    origins = [origin for origin in variant.origins[span[0] : span[1]] if origin]
    if not origins:
        return []
    if variant.origins_are_arguments:
        return [(origin, origins.count(origin) / len(origins)) for origin in dict.fromkeys(origins)]
    start, end = min(origins)[0], max(origins)[1]
    # Words that only moving brought together make no span of the source.
    inside = {origin for origin in variant.origins if origin and start <= origin[0] < end}
    return [((start, end), 1.0)] if inside == set(origins) else []


def covered_words(variant: Variant) -> frozenset[int]:
    """Return the source positions that some word of the variant stands for."""
    return frozenset().union(*[range(*origin) for origin in set(variant.origins) if origin])
