"""Guesses from raw text whether a language is left-branching or right-branching.

Heads and function words come from small classes, so the end of the sentence at which they stand
is the easier one to predict. Letters are counted and not words, as they may be affixes.
"""

from collections import Counter
from math import log
from typing import Literal

_START, _END = slice(3), slice(-3, None)


def branching_side(
    words: Counter[str], firsts: Counter[str], lasts: Counter[str]
) -> Literal["left", "right"]:
    """Guess the branching direction, from counts of all words and of sentences' first and last."""
    return "right" if _gain(words, firsts, _START) >= _gain(words, lasts, _END) else "left"


def _gain(words: Counter[str], at_edge: Counter[str], part: slice) -> float:
    """Return how much better a `part` of a word is predicted at the sentence's edge than anywhere.

    Each sentence is predicted from all the others, with Witten-Bell smoothing.
    """
    anywhere, here = (Counter(w[part] for w in counts.elements()) for counts in (words, at_edge))
    total, sentences, kinds = anywhere.total(), here.total(), len(here)
    likelihood = sum(
        count * log((count - 1 + kinds * anywhere[letters] / total) / (sentences - 1 + kinds))
        for letters, count in here.items()
    )
    return likelihood / sentences - sum(n * log(n / total) for n in anywhere.values()) / total
