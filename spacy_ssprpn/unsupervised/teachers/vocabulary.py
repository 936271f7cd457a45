"""A small vocabulary for the cheap teachers, with first word vectors from neighbour counts."""

from collections import Counter
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from ...networks.encoders.vocabulary import word_key
from .table import WordTable

_MIN_CLASS_COUNT = 20
_CONTEXT_WORDS = 1000


def _rare_class(word: str) -> str:
    """Starts with a space, which no word does."""
    if any(map(str.isdigit, word)):
        return " number"
    return " capital" if word[0].isupper() else f" -{word[-2:]}"


class TeacherVocabulary:
    """The `size` most frequent words, and classes of the others by their spelling. 0 is unknown."""

    def __init__(self, table: WordTable, size: int) -> None:
        spellings = list(zip(table.spellings, table.counts.tolist(), strict=True))
        keys: Counter[str] = Counter()
        for word, count in spellings:
            keys[word_key(word)] += count
        self._frequent = {key for key, _ in keys.most_common(size)}
        entries: Counter[str] = Counter()
        for word, count in spellings:
            entries[self._entry(word)] += count
        kept = (e for e, n in entries.most_common() if e in self._frequent or n >= _MIN_CLASS_COUNT)
        self._ids = {entry: index for index, entry in enumerate(kept, 1)}
        self._id = lru_cache(100_000)(lambda word: self._ids.get(self._entry(word), 0))
        self._neighbours = self._count_neighbours(table)
        self._vectors: dict[int, Tensor] = {}
        self.counts = self._neighbours.sum(1) / 2

    def __len__(self) -> int:
        return len(self._ids) + 1

    def ids(self, table: WordTable) -> np.ndarray:
        return table.numbered(self._id)

    def vectors(self, width: int) -> Tensor:
        """Unit vectors, [entries, width], which are close for words with like neighbours."""
        if width not in self._vectors:
            counts, rank = self._neighbours, min(width, len(self))
            profiles = (counts / (counts.sum(1, keepdim=True) + 1)).sqrt()
            profiles = normalize(profiles / (counts.sum(0) + 1) ** 0.15)
            # Teachers share these, so they must not depend on which one asks first.
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(0)
                left, singular, _ = torch.pca_lowrank(profiles, rank, niter=3)
            self._vectors[width] = pad(normalize(left * singular), (0, width - rank))
        return self._vectors[width]

    def _entry(self, word: str) -> str:
        key = word_key(word)
        return key if key in self._frequent else _rare_class(word)

    def _count_neighbours(self, table: WordTable) -> Tensor:
        """On each side: a column a frequent word, one for all others, and one for a break."""
        ids, columns, sides = self.ids(table), _CONTEXT_WORDS + 2, []
        for at_break, shift in [(table.opens, 1), (table.closes, -1)]:
            neighbours = np.roll(ids, shift).clip(max=_CONTEXT_WORDS)
            cells = ids * columns + np.where(at_break, columns - 1, neighbours)
            sides.append(np.bincount(cells, minlength=len(self) * columns).reshape(-1, columns))
        return torch.from_numpy(np.hstack(sides)).float()


@lru_cache(maxsize=4)
def shared_vocabulary(table: WordTable, size: int) -> TeacherVocabulary:
    return TeacherVocabulary(table, size)
