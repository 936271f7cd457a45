"""Counts the words, word pairs and letter sequences of a text, as the tables of `respell`."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from spacy_ssprpn.adut.respelling.language import (
    NAME,
    NUMBER,
    STEPS_A_NAT,
    STOP,
    UNKNOWN,
    SpellingTables,
    letter_grams,
)
from spacy_ssprpn.annotations.readers.lines import numbered_lines
from spacy_ssprpn.errors import InputError
from spacy_ssprpn.training.distillation.overlap import HeldOut

from .confusions import confusion_table

LEAST_WORD_COUNT, LEAST_NAME_COUNT, LEAST_GRAM_COUNT = 2, 6, 3
MOST_PAIRS = 330_000
CLASSES, CLUSTERING_ROUNDS = 160, 16
# A pair's count is drawn towards what its classes predict, as if this many had been expected.
_PRIOR_PAIRS = 1.5
_DISCOUNT = 0.85
_NAMES_IN_LOWER_CASE = 0.1
_TOKEN = re.compile(r"[^\W_]+?(?=n't\b)|n't\b|'(?:s|re|ve|ll|d|m)\b|[^\W_]+|--|\S")


def paragraphs_of(paths: Iterable[Path], held_out: HeldOut) -> Iterator[list[str]]:
    """Yield the tokens of each line that shares no sentence with the dev and test sets."""
    for path in paths:
        for _, line in numbered_lines(path):
            tokens = _TOKEN.findall(line.replace("’", "'"))
            if tokens and not held_out.overlaps(tokens):
                yield tokens


def count_spelling(paragraphs: Iterable[Sequence[str]]) -> SpellingTables:
    """Return the tables that `SpellingTables` describes."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    tokens = np.fromiter((numbers[t] for each in paragraphs for t in (STOP, *each)), np.int64)
    if not len(tokens):
        raise InputError("There is no text to count.")
    written = dict(zip(numbers, np.bincount(tokens).tolist(), strict=True))
    entry_of = _entries(written)
    counts = Counter(dict.fromkeys((UNKNOWN, NAME, NUMBER), 1))
    for token, times in written.items():
        counts[entry_of[token]] += times
    costs = {word: _steps(-math.log(times / len(tokens))) for word, times in counts.items()}
    words = sorted(counts, key=lambda word: (costs[word], word))
    row_of = {word: row for row, word in enumerate(words)}
    rows = np.array([row_of[entry_of[token]] for token in written])[tokens]
    pairs, times = np.unique(rows[:-1] * len(words) + rows[1:], return_counts=True)
    sizes = np.array([counts[word] for word in words])
    classes = _cluster(*np.divmod(pairs, len(words)), times, sizes)
    rare = [t for t, times in written.items() if t.isalpha() and t.islower() and times < 20]
    return SpellingTables.from_tables(
        spelling_words={"words": " ".join(words), "costs": [costs[word] for word in words]},
        spelling_pairs=_associations(pairs, times, sizes, classes),
        spelling_letters=_letter_model(rare),
        spelling_errors=confusion_table(),
    )


def _entries(written: dict[str, int]) -> dict[str, str]:
    """Return what each token is counted as: a word, a name, or a mark for its kind."""
    folded: Counter[str] = Counter()
    for token, times in written.items():
        folded[token.lower()] += times

    def entry(token: str) -> str:
        word = token.lower()
        if word[0].isdigit():
            return NUMBER
        is_common = written.get(word, 0) >= LEAST_WORD_COUNT or folded[word] >= LEAST_NAME_COUNT
        if is_common and not any(map(str.isdigit, word)):
            is_name = written.get(word, 0) < folded[word] * _NAMES_IN_LOWER_CASE and len(word) > 1
            return word.capitalize() if is_name and word.isascii() else word
        return UNKNOWN if token == word else NAME

    return {token: entry(token) for token in written}


def _cluster(left: Any, right: Any, times: Any, sizes: Any) -> Any:
    """Give each word the class that best predicts its neighbours' classes (Kneser and Ney 1993).

    A third of the words move at a time, since moving all of them at once would never settle.
    """
    chance, size = np.random.default_rng(0), len(sizes)
    classes = np.arange(size) % CLASSES

    def by_class(own: Any, other: Any) -> Any:
        cells = np.bincount(own * CLASSES + classes[other], times, size * CLASSES)
        return cells.reshape(size, CLASSES).astype(np.float32)

    for _ in range(CLUSTERING_ROUNDS):
        ratios = _class_ratios(left, right, times, sizes, classes).astype(np.float32)
        fits = by_class(left, right) @ ratios.T + by_class(right, left) @ ratios
        classes = np.where(chance.random(size) < 1 / 3, fits.argmax(axis=1), classes)
    return classes


def _class_ratios(left: Any, right: Any, times: Any, sizes: Any, classes: Any) -> Any:
    """Return the log of how much more often than by chance each class follows each other one."""
    seen = np.bincount(classes[left] * CLASSES + classes[right], times, CLASSES**2)
    totals = np.bincount(classes, sizes, CLASSES)
    expected = np.outer(totals, totals) / sizes.sum()
    return np.log((seen.reshape(CLASSES, CLASSES) + 1) / (expected + 1))


def _associations(pairs: Any, times: Any, sizes: Any, classes: Any) -> dict[str, Any]:
    """Return the classes' associations, and those of the pairs that the classes predict worst."""
    left, right = np.divmod(pairs, len(sizes))
    ratios = _class_ratios(left, right, times, sizes, classes)
    by_chance = sizes[left] * sizes[right] / sizes.sum()
    expected = by_chance * np.exp(ratios[classes[left], classes[right]])
    prior = np.minimum(expected * 10, _PRIOR_PAIRS) / expected
    surplus = np.log((times - _DISCOUNT + prior * expected) / (expected + prior * expected))
    worth = np.where(times > 1, np.maximum(times, expected) ** 0.7 * np.abs(surplus), 0)
    kept = np.sort(np.argsort(-worth, kind="stable")[: min(MOST_PAIRS, np.count_nonzero(worth))])
    return {
        "classes": classes.tolist(),
        "by_class": (ratios * STEPS_A_NAT).round().astype(int).tolist(),
        "gaps": np.diff(pairs[kept], prepend=0).tolist(),
        "surplus": surplus[kept].round().astype(int).tolist(),
    }


def _letter_model(words: Iterable[str]) -> dict[str, int]:
    """Return the cost of the last letter of each common sequence, in a word that is rare."""
    grams = Counter(g[k:] for word in words for g in letter_grams(word) for k in range(len(g)))
    contexts: Counter[str] = Counter()
    for gram, times in grams.items():
        contexts[gram[:-1]] += times
    return {
        gram: _steps(-math.log((times - _DISCOUNT) / contexts[gram[:-1]]))
        for gram, times in grams.items()
        if times >= LEAST_GRAM_COUNT
    }


def _steps(nats: float) -> int:
    return round(nats * STEPS_A_NAT)
