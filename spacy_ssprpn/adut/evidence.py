"""Gathers what speaks for and against each role of a frame: its votes, its tree and its words."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..structures.trees import Extent
from .polls import Poll
from .variants import Target

# Added to each probability, so that a voter's 0 or 1 has finite log-odds.
SMOOTHING = 0.003
_LEAST_FROM_BASE, _LEAST_FROM_VARIANT = 0.02, 0.1
_NOTHING: Mapping[str, float] = {}


class Option(NamedTuple):
    """Holds a candidate role for a span, the votes' mean `log_odds` and the base's `probability`.

    `dissent` is how many more rewritten variants contradict the sentence than agree with it.
    """

    extent: Extent
    label: str
    log_odds: float
    probability: float
    dissent: float
    numbers: tuple[float, ...]
    facts: tuple[str, ...]


def candidates(poll: Poll) -> dict[Extent, list[str]]:
    """Return each span's roles to which the base or a vote gives a chance. Pooling adds none."""
    found: dict[Extent, list[str]] = {}
    voters = [(poll.original.spans, _LEAST_FROM_BASE)]
    voters += [(vote.spans, _LEAST_FROM_VARIANT) for vote in poll.votes]
    for spans, least in voters:
        for extent, scores in spans.items():
            for label, probability in scores.items():
                if probability >= least and label not in (labels := found.setdefault(extent, [])):
                    labels.append(label)
    return found


def log_null(scores: Mapping[str, float]) -> float:
    return math.log(max(1 - sum(scores.values()), 0) + SMOOTHING)


def options(poll: Poll, weights: Sequence[float]) -> list[Option]:
    """Return a predicate's candidate roles with their features. `weights` has one entry a vote.

    A stored `Corrector` depends on the order of the numbers and on the spelling of the facts.
    """
    target, spans = poll.target, poll.original.spans
    assert target is not None
    roleset, verb_tag = target.roleset, target.tree.tags[target.predicate]
    described = target.lexicon.table("descriptions").get(roleset, ())
    of_frame = f"construction {target.construction}", f"verb {_auxiliary(target)} {verb_tag}"
    masses: defaultdict[str, float] = defaultdict(float)
    for scores in spans.values():
        for label, probability in scores.items():
            masses[label] += probability
    held = min(sum(masses.values()), 6) / 3, masses["ARG0"], masses["ARG1"], masses["ARG2"]
    found = []
    for extent, labels in candidates(poll).items():
        own = spans.get(extent, _NOTHING)
        own_null = log_null(own)
        voters = [
            (weight, scores, log_null(scores), vote.words == target.words)
            for vote, weight in zip(poll.votes, weights, strict=True)
            if vote.sees(extent)
            for scores in [vote.spans.get(extent, _NOTHING)]
        ]
        total = 1 + sum([voter[0] for voter in voters])
        side, kind, function, place_numbers, place_facts = _place(target, extent)
        of_span = (sum(own.values()), own_null / 3, 1 / total, *held, *place_numbers)
        for label in labels:
            probability = own.get(label, 0.0)
            log_probability = math.log(probability + SMOOTHING)
            log_odds, realigned, rewritten, dissent = log_probability - own_null, 0.0, 0.0, 0.0
            for weight, scores, null, has_same_words in voters:
                said = scores.get(label, 0.0)
                log_odds += weight * (math.log(said + SMOOTHING) - null)
                if has_same_words:
                    realigned = max(realigned, said)
                else:
                    rewritten += weight * (said - probability) / total
                    dissent += 2 * abs(said - probability) - 1
            log_odds /= total
            numbers = (
                *(log_odds / 4, probability, log_probability / 3, realigned, rewritten),
                min(masses[label] - probability, 2.0),
                *of_span,
            )
            facts = (
                *of_frame,
                *place_facts,
                f"label {label} {side}",
                f"phrase {label} {side} {kind}",
                f"function {label} {function}",
                f"voice {label} {side} {verb_tag}",
                f"opening {label} {target.words[extent[0]].lower()}",
                f"roleset {label} {roleset}",
                f"described {label} {label[3:] in described}",
            )
            found.append(
                Option(extent, label, log_odds, probability, max(dissent, 0), numbers, facts)
            )
    return found


def _place(
    target: Target, extent: Extent
) -> tuple[str, str, str, tuple[float, ...], tuple[str, ...]]:
    """Return a span's side of the predicate, its label, its function, and its numbers and facts."""
    (start, end), tags, predicate = extent, target.tree.tags, target.predicate
    side, distance = ("<", predicate - end + 1) if start < predicate else (">", start - predicate)
    bare = tags[start] if end - start == 1 else "none"
    kind, function, chance = target.linked.brackets.get(extent) or (bare, "", 0.0)
    levels, parent = target.places.get(extent, (-1, ""))
    numbers = chance, float(levels >= 0), math.log(end - start) / 2, math.log(max(distance, 1)) / 2
    facts = (
        f"attached {side} {min(levels, 6)} {parent}",
        f"kind {kind}",
        f"first {tags[start]}",
        f"last {tags[end - 1]}",
        f"before {tags[start - 1] if start else ''}",
        f"after {tags[end] if end < len(tags) else ''}",
    )
    return side, kind, function, numbers, facts


def _auxiliary(target: Target) -> str:
    for position in range(target.predicate - 1, max(target.predicate - 4, -1), -1):
        if target.tree.tags[position].startswith(("VB", "TO", "MD")):
            return target.words[position].lower()
    return ""
