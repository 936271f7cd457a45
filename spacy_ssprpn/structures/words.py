"""Describes words by their characters and their places in a text, in any language."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

# Unicode files these under punctuation, but they are read aloud as words.
_SPOKEN = frozenset("%‰&@#§％＆＠＃")
# Alone between two words, these join them more often than they part them.
JOINERS = frozenset("-‐‑/־・")
APOSTROPHES = "'’‘´`ʼ′"
_ODD_CONTRACTION = re.compile(r"(?i)^(n(?=.t$)|(?=.(?:s|d|m|ll|re|ve)$))[‘´`ʼ′]")
SOFT_HYPHEN = "\u00ad"
# Where a word really was broken, the line break after the hyphen belongs to the word too.
BREAK_POINT = re.compile(r"(?<=[^\s\xad])\xad+(?:[ \t]*(?:\r\n?|\n)[ \t]*(?=\w))?")


class Words(NamedTuple):
    """Lists words with the offsets of their characters in a text.

    A word can differ from those characters: "AT&T" may stand for "AT&amp;T".
    """

    texts: tuple[str, ...]
    starts: tuple[int, ...]
    ends: tuple[int, ...]

    @classmethod
    def found_in(cls, text: str, texts: Sequence[str]) -> "Words":
        """Locate words that occur in `text` one after another."""
        starts, ends = [], [0]
        for word in texts:
            starts.append(text.find(word, ends[-1]))
            ends.append(starts[-1] + len(word))
        return cls(tuple(texts), tuple(starts), tuple(ends[1:]))

    def shifted(self, by: int) -> "Words":
        starts, ends = [at + by for at in self.starts], [at + by for at in self.ends]
        return Words(self.texts, tuple(starts), tuple(ends))


@lru_cache(maxsize=20_000)
def is_punctuation(token: str) -> bool:
    return all((unicodedata.category(c)[0] == "P" or c == "`") and c not in _SPOKEN for c in token)


def composed(text: str) -> str:
    """Join each accent to its letter. macOS and PDFs often keep the two apart."""
    return unicodedata.normalize("NFC", text)


def without_soft_hyphens(word: str) -> str:
    return BREAK_POINT.sub("", word)


def normalised(words: tuple[str, ...]) -> tuple[str, ...]:
    """Return the words as models and lexicons read them.

    Accents are composed, soft hyphens go, and a contraction such as "n´t" gets a real apostrophe.
    """
    joined = "".join(words)
    if joined.isascii() and "`" not in joined:
        return words
    return tuple([word if word.isascii() and "`" not in word else _normal(word) for word in words])


@lru_cache(maxsize=20_000)
def _normal(word: str) -> str:
    return _ODD_CONTRACTION.sub(r"\1'", composed(without_soft_hyphens(word)))
