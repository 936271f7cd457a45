"""Telling from raw text on which side a language's trees grow.

Heads and function words come from small classes, so the end of the sentence at which they stand
is the easier one to predict. Letters are counted and not words, as they may be affixes.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from math import log
from typing import Literal

_LETTERS = 3


class SentenceEdges:
    def __init__(self) -> None:
        self._starts = _Edge(0, lambda word: word[:_LETTERS])
        self._ends = _Edge(-1, lambda word: word[-_LETTERS:])

    def add(self, words: Sequence[str]) -> None:
        lowered = [word.lower() for word in words]
        self._starts.add(lowered)
        self._ends.add(lowered)

    def branching(self) -> Literal["left", "right"]:
        return "right" if self._starts.gain() >= self._ends.gain() else "left"


class _Edge:
    """Counts one `part` of every word, and of the word at one `position` of each sentence."""

    def __init__(self, position: int, part: Callable[[str], str]) -> None:
        self.position, self.part = position, part
        self.anywhere: Counter[str] = Counter()
        self.here: Counter[str] = Counter()

    def add(self, words: Sequence[str]) -> None:
        self.anywhere.update(map(self.part, words))
        self.here[self.part(words[self.position])] += 1

    def gain(self) -> float:
        """The mean log-likelihood of the letters here, less that of letters anywhere.

        Each sentence is predicted from all the others, with Witten-Bell smoothing.
        """
        words, sentences, kinds = self.anywhere.total(), self.here.total(), len(self.here)
        here = sum(
            count * log((count - 1 + kinds * self.anywhere[part] / words) / (sentences - 1 + kinds))
            for part, count in self.here.items()
        )
        return here / sentences - sum(n * log(n / words) for n in self.anywhere.values()) / words
