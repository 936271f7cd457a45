"""Measures how much more often two words stand side by side than chance would have it."""

from functools import lru_cache

import numpy as np

from ....pipeline.encoders.vocabulary import word_key
from .spelling import CAPITAL, shapes
from .table import WordTable


class WordPairs:
    def __init__(self, table: WordTable) -> None:
        keys = dict.fromkeys(map(word_key, table.spellings))
        self._ids = {key: index for index, key in enumerate(keys, 1)}
        ids, pairs = self._numbered(table)
        self._counts = np.bincount(ids, minlength=len(keys) + 1)
        self._pairs, self._together = np.unique(pairs[~table.closes], return_counts=True)

    def cohesion(self, table: WordTable) -> np.ndarray:
        """Return each word's smoothed pointwise mutual information with the next, or 0 at a break.

        Two capitalised words get a little more, as they are likely to be one name.
        """
        ids, pairs = self._numbered(table)
        at = np.searchsorted(self._pairs, pairs)
        is_known = np.append(self._pairs, -1)[at] == pairs
        # In the text that was counted, a pair would otherwise vouch for itself.
        others = np.where(is_known, np.append(self._together, 0)[at] - 1, 0)
        expected = self._counts[ids] * self._counts[np.roll(ids, -1)] / self._counts.sum()
        capital = shapes(table) == CAPITAL
        cohesion = np.log((others + 0.5) / (expected + 0.5)) + (capital & np.roll(capital, -1))
        return (cohesion * ~table.closes).astype(np.float32)

    def _numbered(self, table: WordTable) -> tuple[np.ndarray, np.ndarray]:
        ids = table.numbered(lambda word: self._ids.get(word_key(word), 0)).astype(np.int64)
        return ids, ids * (len(self._ids) + 1) + np.roll(ids, -1)


@lru_cache(maxsize=1)
def shared_pairs(table: WordTable) -> WordPairs:
    return WordPairs(table)
