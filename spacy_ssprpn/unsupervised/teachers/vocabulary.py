"""A small vocabulary for the cheap teachers, with first word vectors from neighbour counts."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from ...networks.encoders.vocabulary import word_key
from ..batches import chunks
from ..lines import Line
from ..text import Text

_MIN_CLASS_COUNT = 20
_CONTEXT_WORDS = 1000


def _rare_class(word: str) -> str:
    """Starts with a space, which no word does."""
    if any(map(str.isdigit, word)):
        return " number"
    return " capital" if word[0].isupper() else f" -{word[-2:]}"


class TeacherVocabulary:
    """The `size` most frequent words, and classes of the others by their spelling. 0 is unknown."""

    def __init__(self, text: Text, size: int) -> None:
        spellings = Counter(word for line in text for word in line.words)
        keys: Counter[str] = Counter()
        for word, count in spellings.items():
            keys[word_key(word)] += count
        self._frequent = {key for key, _ in keys.most_common(size)}
        entries: Counter[str] = Counter()
        for word, count in spellings.items():
            entries[self._entry(word)] += count
        kept = (e for e, n in entries.most_common() if e in self._frequent or n >= _MIN_CLASS_COUNT)
        self._ids = {entry: index for index, entry in enumerate(kept, 1)}
        self._id = lru_cache(50_000)(lambda word: self._ids.get(self._entry(word), 0))
        self._neighbours = self._count_neighbours(text)
        self.counts = self._neighbours.sum(1) / 2

    def __len__(self) -> int:
        return len(self._ids) + 1

    def ids(self, lines: Sequence[Line]) -> np.ndarray:
        """[lines, words], for lines of one length."""
        return np.array([[self._id(word) for word in line.words] for line in lines])

    def vectors(self, width: int) -> Tensor:
        """Unit vectors, [entries, width], which are close for words with like neighbours."""
        counts = self._neighbours
        profiles = (counts / (counts.sum(1, keepdim=True) + 1)).sqrt() / (counts.sum(0) + 1) ** 0.15
        rank = min(width, len(self))
        left, singular, _ = torch.pca_lowrank(normalize(profiles), rank, niter=3)
        return torch.nn.functional.pad(normalize(left * singular), (0, width - rank))

    def _entry(self, word: str) -> str:
        key = word_key(word)
        return key if key in self._frequent else _rare_class(word)

    def _count_neighbours(self, text: Text) -> Tensor:
        """On each side: a column a frequent word, one for all others, and one for a break."""
        counts = np.zeros((len(self), 2, _CONTEXT_WORDS + 2), dtype=np.float32)
        for lines in chunks(text):
            ids = np.array([self._id(word) for line in lines for word in line.words])
            before = np.concatenate([line.breaks[:-1] for line in lines])
            for side, (at_break, shift) in enumerate([(before, 1), (np.roll(before, -1), -1)]):
                neighbours = np.roll(ids, shift).clip(max=_CONTEXT_WORDS)
                np.add.at(counts[:, side], (ids, np.where(at_break, -1, neighbours)), 1)
        return torch.from_numpy(counts).flatten(1)
