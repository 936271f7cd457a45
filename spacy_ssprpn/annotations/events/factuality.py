"""Combines the model's probability that an event happened with the doubts that rules found."""

import math
from functools import cache
from itertools import compress

from .doubts import CONDITIONAL, GENERIC, LIKELY, OPEN, REPORTED, UNLIKELY

# A logistic regression, which `python -m scripts fit-factuality` fits and prints.
_MODEL_WEIGHT, _BIAS, *_FLAG_WEIGHTS = 0.89, 0.88, -1.07, -0.3, -1.08, -0.3, 0.0, -1.05, -0.43
_DOUBTS = (OPEN, REPORTED, CONDITIONAL, UNLIKELY | GENERIC, LIKELY)
# From this probability on, an event counts as having happened. It is above a half, since a false
# fact does more harm than a missed one.
THRESHOLD = 0.65
_VERY_SURE = 0.9


def flags(doubts: int, negated: bool, has_modal: bool) -> list[bool]:
    """Return the rules' findings as features for the logistic regression."""
    return [*[doubts & doubt != 0 for doubt in _DOUBTS], negated, has_modal]


def log_odds(probability: float) -> float:
    """Return the log odds of a stored probability, which may have been rounded to 0 or 1."""
    return math.log((probability + 1e-4) / (1 - probability + 1e-4))


def weighed(
    probability: float, doubts: int, negated: bool, has_modal: bool, is_clausal: bool
) -> float:
    """Return the probability that the event happened, given the model's and the rules' view."""
    # The regression has seen only clauses, so its bias does not hold for words in noun phrases.
    score = (
        _MODEL_WEIGHT * log_odds(probability)
        + _BIAS * is_clausal
        + _shift(doubts, negated, has_modal)
    )
    return 1 / (1 + math.exp(-score))


def settled(doubts: int, probability: float, is_clausal: bool) -> int:
    """Return the doubts after the probability has confirmed or overruled the rules' guesses."""
    if doubts & (OPEN | REPORTED | CONDITIONAL) or not doubts:
        return doubts
    if is_believed(doubts, probability):
        return doubts & GENERIC | LIKELY
    # What a noun phrase takes for granted stays asserted, although it is no fact.
    return doubts if doubts & GENERIC or not is_clausal else UNLIKELY


def is_believed(doubts: int, probability: float | None) -> bool:
    """Tell whether the probability is high enough for a fact. None stands for having no model."""
    if probability is None:
        return not doubts & GENERIC
    return probability >= (_VERY_SURE if doubts & GENERIC else THRESHOLD)


@cache
def _shift(doubts: int, negated: bool, has_modal: bool) -> float:
    return sum(compress(_FLAG_WEIGHTS, flags(doubts, negated, has_modal)))
