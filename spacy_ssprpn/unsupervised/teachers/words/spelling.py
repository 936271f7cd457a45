"""Describes words by shape and affixes, and clusters rare ones, in place of parts of speech."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from ....pipeline.encoders.vocabulary import word_key
from .table import WordTable

PLAIN, CAPITAL, NUMBER, HYPHENATED = range(4)
_AFFIXES = 200
_SHRINKAGE = 4
_ROUNDS = 15


def shape_of(word: str) -> int:
    if any(map(str.isdigit, word)):
        return NUMBER
    return CAPITAL if word[0].isupper() else HYPHENATED if "-" in word else PLAIN


def shapes(table: WordTable) -> np.ndarray:
    """Return each word's shape. A sentence's first capital counts only if a name seems to go on."""
    found = table.numbered(shape_of)
    firsts = table.starts[table.lengths > 0]
    alone = table.closes[firsts] | (np.roll(found, -1)[firsts] != CAPITAL)
    found[firsts[alone & (found[firsts] == CAPITAL)]] = PLAIN
    return found


class Spelling:
    """Numbers each word's shape, its first two letters and its last two."""

    sizes = (HYPHENATED + 1, _AFFIXES, _AFFIXES)

    def __init__(self, table: WordTable) -> None:
        self._affixes = [_numbering(table, part) for part in (slice(2), slice(-2, None))]

    def columns(self, table: WordTable) -> list[np.ndarray]:
        return [shapes(table), *map(table.numbered, self._affixes)]


def _numbering(table: WordTable, part: slice) -> Callable[[str], int]:
    counts = Counter(word_key(word)[part] for word in table.spellings)
    ids = {affix: index for index, (affix, _) in enumerate(counts.most_common(_AFFIXES - 1), 1)}
    return lambda word: ids.get(word_key(word)[part], 0)


class RareClasses:
    """Clusters words by their contexts. A rare word's context is partly guessed from its affixes.

    `contexts` [words, width] describes each word's mean neighbours, over `counts` [words] uses.
    """

    def __init__(self, words: list[str], contexts: Tensor, counts: Tensor, classes: int) -> None:
        self._ids: dict[tuple[int, int, str], int] = {}
        known = self._ids.setdefault
        affixes = torch.tensor([[known(a, len(self._ids)) for a in _affixes(w)] for w in words])
        counts = counts[:, None].float()
        # Ridge regression of the contexts on the affixes, one kind of affix at a time.
        self._effects = contexts.new_zeros(len(self._ids), contexts.shape[1])
        unexplained, trust = contexts.clone(), counts / (counts + 3)
        for column in 3 * affixes.unbind(1):
            unexplained += self._effects[column]
            means = _means(unexplained, trust, column, len(self._ids), _SHRINKAGE)
            self._effects[column] = means[column]
            unexplained -= means[column]
        vectors = contexts - unexplained * _SHRINKAGE / (counts + _SHRINKAGE)
        order = torch.randperm(len(words), generator=torch.Generator().manual_seed(0))
        self._centres = vectors[order[:classes]]
        for _ in range(_ROUNDS):
            nearest = torch.cdist(vectors, self._centres).argmin(1)
            self._centres = _means(vectors, counts, nearest, len(self._centres), 1e-3)
        self._seen = dict(zip(words, nearest.tolist(), strict=True))

    def __call__(self, word: str) -> int:
        if word in self._seen:
            return self._seen[word]
        guess = self._effects[[self._ids[a] for a in _affixes(word) if a in self._ids]].sum(0)
        return int((self._centres - guess).norm(dim=1).argmin())


def _affixes(word: str) -> list[tuple[int, int, str]]:
    key, shape = word_key(word), shape_of(word)
    return [(shape, n, key[n:] if n < 0 else key[:n]) for n in (0, -1, -2, 2, -3, 3, -4, 4)]


def _means(values: Tensor, weights: Tensor, groups: Tensor, count: int, prior: float) -> Tensor:
    """Return the weighted mean of each group, shrunk as by a zero with the weight `prior`."""
    sums = values.new_zeros(count, values.shape[1]).index_add_(0, groups, values * weights)
    return sums / (values.new_zeros(count, 1).index_add_(0, groups, weights) + prior)
