"""Keeps the sentences of dev and test sets out of training data."""

import re
from collections.abc import Iterable, Iterator, Sequence

SHARED_RUN = 8
SHORTEST_QUOTED_SENTENCE = 4

Run = tuple[str, ...]


class HeldOut:
    """Recognises sentences that must not be trained on, whatever their case and punctuation."""

    def __init__(self, sentences: Iterable[Sequence[str]]) -> None:
        # Hashes take a fifth of the memory of the runs themselves.
        self._runs: set[int] = set()
        self._quotable: set[int] = set()
        for words in map(_normalised, sentences):
            self._runs.update(_hashes(words, range(1, SHARED_RUN + 1)))
            self._quotable.update(_hashes(words, [min(len(words), SHARED_RUN)]))

    def overlaps(self, sentence: Sequence[str]) -> bool:
        """Tell whether a sentence lies in, holds, or shares a long run with a held-out one."""
        words = _normalised(sentence)
        runs = _hashes(words, range(SHORTEST_QUOTED_SENTENCE, SHARED_RUN + 1))
        return hash(words) in self._runs or not self._quotable.isdisjoint(runs)


def _normalised(words: Sequence[str]) -> Run:
    return tuple(re.findall(r"[^\W_]+", " ".join(words).casefold()))


def _hashes(words: Run, lengths: Iterable[int]) -> Iterator[int]:
    for length in lengths:
        yield from map(hash, zip(*(words[skip:] for skip in range(length)), strict=False))
