"""Numbers the words for the encoders that learn from scratch."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from .base import Words, plain_form

PADDING, UNKNOWN, START, END = range(4)
_RESERVED = 4
_DIGITS = re.compile(r"\d+")


@lru_cache(maxsize=50_000)
def word_key(word: str) -> str:
    """Return the word in lower case, with `N` for each run of digits."""
    return _DIGITS.sub("N", plain_form(word).lower())


def frequent_words(sentences: Iterable[Words], size: int, min_count: int) -> list[str]:
    counts = Counter(word_key(word) for words in sentences for word in words)
    return [key for key, count in counts.most_common(size) if count >= min_count]


class Vocabulary:
    def __init__(self, keys: Sequence[str]) -> None:
        self.keys = list(keys)
        self._ids = {key: index for index, key in enumerate(keys, _RESERVED)}

    def __len__(self) -> int:
        return _RESERVED + len(self.keys)

    def ids(self, words: Words) -> list[int]:
        return [self._ids.get(word_key(word), UNKNOWN) for word in words]
