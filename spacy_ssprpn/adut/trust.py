"""Judges how far to trust a tagger of unknown strength, by its tags in one sentence alone."""

import math
from collections.abc import Sequence
from operator import mul

from ..structures.trees import Extent
from .projection import SpanScores
from .variants import Target

_COMPLEMENTS = frozenset({"NP", "PP", "S", "SBAR", "ADVP", "ADJP"})
_SURE_BRACKET = 0.9

# A predicate, and the roles that some labeller gave it.
Reading = tuple[Target, SpanScores]


def trust_in(readings: Sequence[Reading], line: Sequence[float]) -> float:
    """Return the log-odds to add to a tagger's own roles. `line` weighs the `flaw_features`."""
    return max(sum(map(mul, line, flaw_features(readings))), 0.0)


def flaw_features(readings: Sequence[Reading]) -> tuple[float, ...]:
    """Return a bias term, and the log counts of the tagging errors that mark a weak tagger.

    A stored profile depends on their order. A repeated role is not among them: the teacher's frames
    never have one, so it would seem to prove weakness, yet good BIO taggers make some.
    """
    arguments = misplaced = unclaimed = 0
    extents: set[Extent] = set()
    for target, spans in readings:
        roles = {extent for extent, scores in spans.items() if sum(scores.values()) > 0.5}
        extents.update(roles)
        arguments += len(roles)
        misplaced += sum(extent not in target.places for extent in roles)
        if (parent := target.path[-2]).label == "VP":
            unclaimed += sum(
                node.label in _COMPLEMENTS and node.extent not in roles for node in parent.children
            )
    chances = {extent: chance for extent, (_, _, chance) in readings[0][0].linked.brackets.items()}
    sure = [extent for extent, chance in chances.items() if chance > _SURE_BRACKET]
    unbroken = _plain_noun_phrases([target for target, _ in readings]).intersection(sure)
    no_phrases = [(a, b) for a, b in extents if b - a > 1 and (a, b) not in chances]
    counts = (
        *(arguments, misplaced, unclaimed, len(no_phrases)),
        sum(_crosses(extent, sure) for extent in no_phrases),
        sum(_crosses(extent, [*extents]) for extent in no_phrases),
        sum(any(a < start < b or a < end < b for a, b in unbroken) for start, end in extents),
        # Where the parser is unsure, the fault may be its own.
        len(chances) - sum(chances.values()),
    )
    return 1.0, *map(math.log1p, counts)


def _plain_noun_phrases(targets: Sequence[Target]) -> set[Extent]:
    """Return the noun phrases with no phrase or predicate inside. No argument should cut one."""
    return {
        node.extent
        for node in targets[0].linked.phrases
        if node.label == "NP" and not any(child.children for child in node.children)
        if not any(target.predicate in node.positions for target in targets)
    }


def _crosses(extent: Extent, others: Sequence[Extent]) -> bool:
    start, end = extent
    return any(a < start < b < end or start < a < end < b for a, b in others)
