"""Chooses the likeliest sentence behind a misspelt one (a noisy channel; Kernighan et al. 1990).

A word is replaced where another word, together with the error that would have spoilt it, costs less
in its place. All costs are minus log probabilities.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping
from itertools import pairwise

from ...structures.lexicon.lemmas import stems
from ...structures.lexicon.lookups import Lexicon
from ...structures.memo import Memo
from ...structures.spelling import Spelling
from .candidates import KINDS, TYPING, distant_originals, originals
from .language import CONTRACTIONS, STOP, SpellingTables

# The price of an error in a sentence that has errors, and the evidence needed that it has some.
_ERROR, _NOISY_SENTENCE = 2.3, 3.5
# A strange word that no error explains counts against that, as a sign of jargon. So does each rare
# word past a share of the sentence, as a sign of another language.
_UNEXPLAINED, _FOREIGN_WORD, _FOREIGN_SHARE, _RARE = 1.5, 8.0, 0.35, 11.5
# It costs this much more to assume a kind of error that the sentence has not shown, to change a
# capitalised first word, which may be a name, and to take a space away.
_OTHER_KIND, _FIRST_WORD, _STRAY_SPACE = 1.5, 2.0, 3.5
# An unlisted word costs at most this if a dictionary has it, if its stem is known, or if it is
# short and has digits.
_REAL_WORD, _DERIVED_WORD, _IDENTIFIER = 16.0, 18.5, 21.0
# For each length, a listed word that costs more than this is a suspect, as an unlisted one is.
_SUSPECT_COSTS = {2: 9.5, 3: 11.0, 4: 13.0, 5: 14.5}
_CONTEXT_WEIGHT, _MOST_FROM_CONTEXT, _MOST_OPTIONS = 0.8, 6.0, 6
_CODE_MARKS = frozenset("`_=\\@#{}")
_TYPED = re.compile(r"[a-z]+([';]n?t)?")
# A scanner can put digits and capitals into a word, but any first capital except I begins a name.
_WORD = re.compile(r"(?=.*[a-zſ])[a-zI0-9ſﬀ-ﬄ|][a-zA-Z0-9ſﬀ-ﬄ|!$]{1,24}([';](d|n?t)|-)?")

# What a replacement gains, its kind of error, the extent of the words replaced, and the new text.
Option = tuple[float, str, int, int, str]


class Speller:
    """Corrects the spelling of English sentences. A word that `base_knows` is never a suspect."""

    def __init__(
        self, tables: SpellingTables, lexicon: Lexicon, base_knows: Callable[[str], bool]
    ) -> None:
        self.tables, self._lexicon, self._base_knows = tables, lexicon, base_knows
        self.is_suspect, self.costs = Memo(self._is_suspect), Memo(self._cost)
        self.replacements = Memo(self._replacements)

    def __call__(self, written: tuple[str, ...], code: Container[int] = ()) -> Spelling:
        """Return what a sentence was meant to be. The words at the positions in `code` stay."""
        words, first = _uncapitalised(written, self.tables.names)
        if any(map(self.is_suspect.__getitem__, words)):
            draft = _Draft(self, words, first, code)
            if kinds := draft.correct_suspects():
                draft.correct_again(kinds)
                return Spelling(written, list(map(_in_case, draft.meant, written, words)))
        return Spelling(written)

    def gains(self, word: str, errors: Mapping[str, float]) -> list[tuple[float, str]]:
        """Return a word's best replacements, each with the cost that it saves out of context."""
        cost_of = self.costs.__getitem__
        gains = [
            (cost_of(word) - e - sum(map(cost_of, new.split())), new) for new, e in errors.items()
        ]
        best = sorted(gains, reverse=True)[:_MOST_OPTIONS]
        return [(gain, new) for gain, new in best if gain + _MOST_FROM_CONTEXT > _ERROR]

    def _replacements(self, key: tuple[str, str]) -> list[tuple[float, str]]:
        word, kind = key
        could_be = (_TYPED if kind == TYPING else _WORD).fullmatch(word)
        return self.gains(word, originals(self.tables, word, kind)) if could_be else []

    def _cost(self, word: str) -> float:
        cost, lexicon = self.tables.cost(word), self._lexicon
        if word.lower() in self.tables.rows:
            return cost
        if lexicon.cluster_mates(word) or any(lexicon.lemmatise(word, pos) for pos in "varn"):
            return _REAL_WORD
        cost += self.tables.cost_of_letters(word.lower())
        if len(word) < 5 and not word.isalpha():
            return min(cost, _IDENTIFIER)
        # Terms are built from the parts of other terms, so letters alone make long ones too dear.
        cost -= 0.4 * max(cost - _IDENTIFIER, 0)
        return min(cost, _DERIVED_WORD) if any(map(self._base_knows, stems(word))) else cost

    def _is_suspect(self, word: str) -> bool:
        if word.lower() in self.tables.rows:
            most = _SUSPECT_COSTS.get(len(word))
            is_strange = (
                most and word.isalpha() and word.islower() and self.tables.cost(word) > most
            )
        else:
            is_strange = word not in CONTRACTIONS and bool(_WORD.fullmatch(word))
        return bool(is_strange) and not self._base_knows(word)


class _Draft:
    """Holds the words of one sentence, and what each is so far taken to have `meant`.

    `first` has the extra price of changing the first word, by its position.
    """

    def __init__(
        self, speller: Speller, words: list[str], first: Mapping[int, float], code: Container[int]
    ) -> None:
        self._speller, self._tables, self._first = speller, speller.tables, first
        self._words, self.meant, self._code = words, list(words), code

    def correct_suspects(self) -> Counter[str]:
        """Correct the likely misspellings, and count them by kind if the evidence is enough."""
        kinds, evidence = Counter[str](), 0.0
        for at, word in enumerate(self._words):
            if self._speller.is_suspect[word] and self.meant[at] == word and self._is_open(at, 0):
                if best := self._correct(at, dict.fromkeys(KINDS, _ERROR)):
                    evidence += best[0]
                    kinds[best[1]] += 1
                elif word.isalpha() and word not in self._tables.rows:
                    evidence -= _UNEXPLAINED
        is_noisy = evidence > _NOISY_SENTENCE and evidence > _NOISY_SENTENCE + self._foreignness()
        return kinds if is_noisy else Counter()

    def correct_again(self, kinds: Counter[str]) -> None:
        """Expect more errors of the kinds found, even those that made one word into another."""
        costs = self._speller.costs
        of_suspects = {kind: _ERROR + _OTHER_KIND * (kind not in kinds) for kind in KINDS}
        of_others = {kind: math.log(len(self._words) / n) for kind, n in kinds.items()}
        for at, word in enumerate(self._words):
            if self._speller.is_suspect[word]:
                if self._is_open(at, math.inf):
                    self._correct(at, of_suspects, looks_far=kinds.total() > 1)
            elif (
                len(word) < 7
                and word in self._tables.rows
                and self._is_open(at, max(costs[word] - _RARE, 0) + 0.5)
            ):
                self._correct(at, of_others)

    def _is_open(self, at: int, best_fit: float) -> bool:
        """Tell whether a word may change: it is no code, and not a listed word that fits well."""
        word, around = self._words[at], self._words[max(at - 1, 0) : at + 2]
        if at in self._code or "" in self.meant[at : at + 2] or not _CODE_MARKS.isdisjoint(around):
            return False
        return word not in self._tables.rows or self._fit(at, at + 1, word) < best_fit

    def _correct(
        self, at: int, prices: Mapping[str, float], looks_far: bool = False
    ) -> Option | None:
        """Put a word's best reading into `meant`, and return it unless it is the word itself."""
        speller, words = self._speller, self._words
        word = self.meant[at] = words[at]
        options = [
            (gain - price, kind, at, at + 1, new)
            for kind, price in prices.items()
            for gain, new in speller.replacements[word, kind]
        ]
        if speller.is_suspect[word]:
            options += self._joined(at, prices[TYPING] + _STRAY_SPACE)
        if looks_far and not options and len(word) > 5 and _TYPED.fullmatch(word):
            far = speller.gains(word, distant_originals(self._tables, word))
            options = [(gain - _ERROR, TYPING, at, at + 1, new) for gain, new in far]
        # The words as they stand are worth their own fit, and the price of touching the first.
        kept = {
            (a, b): self._fit(a, b, " ".join(words[a:b])) + self._first.get(a, 0)
            for a, b in {option[2:4] for option in options}
        }
        in_context = [
            (g + self._fit(a, b, new) - kept[a, b], k, a, b, new) for g, k, a, b, new in options
        ]
        if (best := max(in_context, default=None)) is None or best[0] <= 0:
            return None
        _, _, start, end, new = best
        self.meant[start:end] = [new, *[""] * (end - start - 1)]
        return best

    def _joined(self, at: int, price: float) -> Iterator[Option]:
        """Yield the words that this one makes with a neighbour, also across a hyphen."""
        words, costs = self._words, self._speller.costs
        for start, end in (at - 1, at + 1), (at, at + 2), (at - 2, at + 1):
            if start >= 0 and end <= len(words) and words[start + 1 : end - 1] in ([], ["-"]):
                first, last = words[start].removesuffix("-"), words[end - 1]
                whole = first and self._tables.targets.get(f"^{first}{last}$")
                if whole and "" not in self.meant[start : end + 1]:
                    gain = costs[first] + costs[last] - costs[whole]
                    yield gain - price, TYPING, start, end, whole

    def _fit(self, start: int, end: int, text: str) -> float:
        """Return how well some words would go with their neighbours, from `start` up to `end`."""
        before = " ".join([STOP, *self.meant[max(start - 3, 0) : start]]).split()[-1]
        after = " ".join([*self.meant[end : end + 3], STOP]).split()[0]
        pairs = pairwise((before, *text.split(), after))
        return _CONTEXT_WEIGHT * sum(map(self._tables.association.__getitem__, pairs))

    def _foreignness(self) -> float:
        """Return the evidence that the sentence has more rare words than misspelling explains."""
        words = [word for word in self._words if word.isalpha() and word.islower()]
        rare = sum(self._speller.costs[word] > _RARE for word in words)
        return _FOREIGN_WORD * max(rare - _FOREIGN_SHARE * len(words) - 0.5, 0)


def _uncapitalised(
    written: tuple[str, ...], names: frozenset[str]
) -> tuple[list[str], dict[int, float]]:
    """Lower-case the first word or an all-caps sentence, and give the first word an edit cost."""
    words = list(written)
    for at, word in enumerate(words):
        if word[:1].isalnum():
            if word.isupper() and len(words) > 3 and "".join(words).isupper():
                return [word.lower() for word in words], {}
            if word.islower() or word.isupper() or word in names:
                break
            if word[2:] == word[2:].lower():  # A slip can move the capital.
                words[at] = word.lower()
            is_before_name = "".join(words[at + 1 : at + 2])[:2].istitle()
            return words, {at: _FIRST_WORD * (1 + 2 * is_before_name)}
    return words, {}


def _in_case(meant: str, written: str, uncapitalised: str) -> str:
    if meant == uncapitalised:
        return written
    if written == uncapitalised:
        return meant
    return meant.upper() if written.isupper() else meant.capitalize()
