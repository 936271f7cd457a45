"""Builds a small vocabulary for the teachers, with first word vectors from neighbour counts."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from ....pipeline.encoders.vocabulary import word_key
from .spelling import RareClasses
from .table import WordTable

_MIN_CLASS_COUNT = 20
_CONTEXT_WORDS = 1000
_CONTEXT_WIDTH = 32


def _by_ending(word: str) -> str:
    if any(map(str.isdigit, word)):
        return "number"
    return "capital" if word[0].isupper() else f"-{word[-2:]}"


class TeacherVocabulary:
    """Numbers the `size` most frequent words, and a class for each of the others. 0 is unknown."""

    def __init__(
        self, table: WordTable, size: int, class_of: Callable[[str], object] = _by_ending
    ) -> None:
        self._class_of = class_of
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
        """Return unit vectors [entries, width] that are close for words with similar neighbours."""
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

    def learn_classes(self, table: WordTable, count: int) -> Callable[[str], object]:
        """Learn better classes for the infrequent words from their neighbours' vectors."""
        rare = np.flatnonzero([word_key(word) not in self._frequent for word in table.spellings])
        if len(rare) <= count:
            return self._class_of
        places = np.flatnonzero(np.isin(table.words, rare))
        rows, ids = torch.from_numpy(np.searchsorted(rare, table.words[places])), self.ids(table)
        # The last row stands for a break.
        vectors = torch.block_diag(self.vectors(_CONTEXT_WIDTH), torch.tensor([[0.7]]))
        sides = [
            torch.zeros(len(rare), vectors.shape[1]).index_add_(
                0, rows, vectors[np.where(at_break, -1, np.roll(ids, shift))[places]]
            )
            for at_break, shift in [(table.opens, 1), (table.closes, -1)]
        ]
        sums, counts = torch.cat(sides, 1), torch.from_numpy(table.counts[rare])
        contexts = sums / counts[:, None] - sums.sum(0) / len(places)
        return RareClasses([table.spellings[k] for k in rare], contexts, counts, count)

    def _entry(self, word: str) -> str:
        key = word_key(word)
        return key if key in self._frequent else f" {self._class_of(word)}"  # no word has a space

    def _count_neighbours(self, table: WordTable) -> Tensor:
        """Count what stands on each side of each entry: a frequent word, another, or a break."""
        ids, columns, sides = self.ids(table), _CONTEXT_WORDS + 2, []
        for at_break, shift in [(table.opens, 1), (table.closes, -1)]:
            neighbours = np.roll(ids, shift).clip(max=_CONTEXT_WORDS)
            cells = ids * columns + np.where(at_break, columns - 1, neighbours)
            sides.append(np.bincount(cells, minlength=len(self) * columns).reshape(-1, columns))
        return torch.from_numpy(np.hstack(sides)).float()


@lru_cache(maxsize=4)
def shared_vocabulary(table: WordTable, size: int, rare_classes: int = 0) -> TeacherVocabulary:
    plain = TeacherVocabulary(table, size)
    if not rare_classes:
        return plain
    return TeacherVocabulary(table, size, plain.learn_classes(table, rare_classes))
