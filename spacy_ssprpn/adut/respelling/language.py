"""Tells how likely a word is in English: alone, by its letters, and next to another word."""

from bisect import bisect_left
from collections.abc import Mapping
from functools import cache, cached_property
from itertools import accumulate, count
from pathlib import Path

from ...structures.lexicon.tables import BUNDLED, Tables
from ...structures.memo import Memo

# These entries stand for all that the vocabulary lacks, and for the edge of a sentence.
UNKNOWN, NAME, NUMBER, STOP = "<word>", "<name>", "<number>", "."
STEPS_A_NAT = 2
_LETTERS_A_GRAM = 4
_COMMON_WORDS, _RAREST_TARGET = 10_000, 15.0
_AUXILIARIES = "do does did is are was were has have had could would should must ca wo".split()
CONTRACTIONS = {f"{verb}n't": f"{verb} n't" for verb in _AUXILIARIES}
# The cost of each letter of context that has to be dropped, and of a letter that was never seen.
_BACK_OFF, _STRANGE_LETTER = 1.6, 3.0


class SpellingTables(Tables):
    """Holds the counts of a large text. A cost is minus a log probability, stored in steps.

    spelling_words    the "words", the commonest first and only names capitalised, and their "costs"
    spelling_pairs    the words' "classes", the association of each two ("by_class"), and some
                      pairs' "surplus" over that, in nats, with the "gaps" between their numbers
    spelling_letters  sequence of letters -> the cost of its last one in a rare word
    spelling_errors   kind of error -> written piece -> intended piece -> cost in nats
    """

    NAMES = ("spelling_words", "spelling_pairs", "spelling_letters", "spelling_errors")
    REMEDY = "Reinstall spacy-ssprpn, or save the pipeline again."

    def __init__(self, files: Mapping[str, bytes], source: str | Path) -> None:
        super().__init__(files, source)
        self.association = Memo(self._association)
        self.is_prefix, self.is_suffix = Memo(self._is_prefix), Memo(self._is_suffix)

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.table("spelling_words")["words"].lower().split(), count()))

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(filter(str.istitle, self.table("spelling_words")["words"].split()))

    @cached_property
    def targets(self) -> dict[str, str]:
        """Map the words that can be corrections, between "^" and "$", to what they are read as."""
        table = self.table("spelling_words")
        words = table["words"].split()[: bisect_left(table["costs"], _RAREST_TARGET * STEPS_A_NAT)]
        plain = {word: word for word in words if word.islower() and word.isalpha()}
        return {f"^{word}$": meant for word, meant in (CONTRACTIONS | plain).items()}

    @cached_property
    def commonest(self) -> list[str]:
        return list(self.targets)[:_COMMON_WORDS]

    def row_of(self, word: str) -> int:
        """Return the row of a word in any letter case, or else that of its kind."""
        if (row := self.rows.get(word.lower())) is not None:
            return row
        return self.rows[NUMBER if word[:1].isdigit() else UNKNOWN if word.islower() else NAME]

    def cost(self, word: str) -> float:
        """Return the cost of a word, or of its kind if it is not listed."""
        return self.table("spelling_words")["costs"][self.row_of(word)] / STEPS_A_NAT

    def cost_of_letters(self, word: str) -> float:
        """Return the cost of spelling out a word that is not listed."""
        costs, total = self.table("spelling_letters"), 0.0
        for gram in letter_grams(word):
            while gram and gram not in costs:
                gram, total = gram[1:], total + _BACK_OFF
            total += costs[gram] / STEPS_A_NAT if gram else _STRANGE_LETTER
        return total

    def _association(self, words: tuple[str, str]) -> float:
        """Return the log of how much more often than by chance one word follows another."""
        left, right = map(self.row_of, words)
        table, pair = self.table("spelling_pairs"), left * len(self.rows) + right
        general = table["by_class"][table["classes"][left]][table["classes"][right]] / STEPS_A_NAT
        at = bisect_left(self._pairs, pair)
        return general + table["surplus"][at] if self._pairs[at : at + 1] == [pair] else general

    def _is_prefix(self, letters: str) -> bool:
        return _begins_one(letters, self._sorted[0])

    def _is_suffix(self, letters: str) -> bool:
        return _begins_one(letters[::-1], self._sorted[1])

    @cached_property
    def _pairs(self) -> list[int]:
        return list(accumulate(self.table("spelling_pairs")["gaps"]))

    @cached_property
    def _sorted(self) -> tuple[list[str], list[str]]:
        """Return the targets in order, and the same written backwards."""
        return sorted(self.targets), sorted(" ".join(self.targets)[::-1].split())


def _begins_one(letters: str, ordered: list[str]) -> bool:
    at = bisect_left(ordered, letters)
    return at < len(ordered) and ordered[at].startswith(letters)


@cache
def bundled_spelling() -> SpellingTables:
    return SpellingTables.from_folder(BUNDLED)


def letter_grams(word: str) -> list[str]:
    """Return each letter of a word, and its end, together with the letters before it."""
    marked = f"^{word}$"
    return [marked[max(end - _LETTERS_A_GRAM, 0) : end] for end in range(2, len(marked) + 1)]
