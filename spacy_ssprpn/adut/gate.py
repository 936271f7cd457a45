"""Picks the transformations that are worth their time for a frame, before any variant is built."""

import math
from collections.abc import Collection, Mapping
from operator import mul
from typing import Any

from ..structures.frames import ScoredFrame
from ..structures.lexicon.lemmas import lemma_of
from .polls import doubt
from .transformations.words import RARE_VERB_COUNT
from .variants import Target

# Variants hardly ever overturn a tagger that has earned this much trust in a sentence.
_FULL_TRUST = 5.0


class Gate:
    """Passes a transformation where a linear model expects it to gain enough for its cost.

    The table has each model's "slopes" over `gate_features`, and its "offsets" by construction. A
    transformation that the table does not list always passes.
    """

    def __init__(self, table: Mapping[str, Any]) -> None:
        self._table = table

    def choose(
        self, names: Collection[str], target: Target, frame: ScoredFrame, trust: float
    ) -> list[str]:
        if not self._table or trust > _FULL_TRUST:
            return [name for name in names if name not in self._table]
        seen, construction = gate_features(target, frame), target.construction
        return [
            name
            for name in names
            if (line := self._table.get(name)) is None
            or sum(map(mul, line["slopes"], seen), line["offsets"].get(construction, -math.inf)) > 0
        ]


def gate_features(target: Target, frame: ScoredFrame) -> tuple[float, ...]:
    """Return the features that predict whether rewriting helps a frame."""
    arguments = no_phrases = before = 0.0
    for extent, labels in frame.spans.items():
        probability = sum(labels.values())
        arguments += probability
        if extent not in target.places:
            no_phrases += probability
        if extent[0] < frame.predicate:
            before += probability
    return (
        math.log(doubt(frame) + 0.1),
        math.log(len(target.words)),
        min(no_phrases, 1.0),
        min(arguments, 1.0),
        min(before, 1.0),
        min(arguments - before, 1.0),
        float(target.profile.verb_count(lemma_of(frame.roleset)) < RARE_VERB_COUNT),
    )
