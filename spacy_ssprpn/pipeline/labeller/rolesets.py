"""Which rolesets a word may evoke, and the features that describe each of them."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from ...structures.lexicon.lemmas import VerbLemmatiser, stems
from ...structures.lexicon.lookups import core_labels
from ...structures.memo import Memo
from ..encoders.base import Words, plain_form

WORD_CLASSES = "vnj"  # verb, noun, adjective
# Features of the match between a word and a roleset. Index 0 is padding.
MATCH_FEATURES = ("", "any", "exact", "attested", "particle", "adjacent", *WORD_CLASSES)

_VERB = 1 << WORD_CLASSES.index("v")
_PARTICLE_REACH = 8
_HYPHENS = frozenset("-‐‑")
# These make a new verb, whereas "US-based" is still a form of "base".
_PREFIXES = frozenset("co counter cross de dis e mis out over post pre re sub un under".split())


class Choice(NamedTuple):
    roleset: str
    features: tuple[int, ...]


class _Entry(NamedTuple):
    """What a word is looked up as. Most words are no predicates, so choices are made later."""

    key: str
    lemmas: tuple[str, ...]  # those of its possible lemmas that have rolesets
    word_classes: int
    is_whole_verb: bool = False  # for a hyphenated word: whether its parts make one verb


def form_key(word: str) -> str:
    return plain_form(word).lower()


def stem_of(roleset: str) -> str:
    """A roleset without its sense: "give_up" for "give_up.07"."""
    return roleset.rpartition(".")[0] or roleset


class RolesetIndex:
    def __init__(
        self,
        features: int,
        rolesets: dict[str, list[int]],
        aliases: dict[str, list[list[str]]],
        lemmas: dict[str, list[str]],
        core: dict[str, str],
        whole_verbs: bool = False,
    ) -> None:
        """Plain JSON values, as `build_index` makes them.

        `aliases` maps a lemma to its [roleset, word classes, particle] entries, `lemmas` a form
        seen in training to its lemmas, and `core` a lemma to the numbers of its roles. Models
        of format 1 lack `whole_verbs`: they know a hyphenated verb by its parts, and an unlisted
        one by its stem.
        """
        self.features, self.rolesets, self.aliases = features, rolesets, aliases
        self.lemmas, self.core, self.whole_verbs = lemmas, core, whole_verbs
        self._entries, self._offered = Memo(self._entry), Memo(self._offer)

    def word_classes(self, words: Words) -> list[int]:
        """For each word, a bit each for the verb, noun and adjective predicates with its form."""
        if not _HYPHENS.isdisjoint(words):
            words = [self._whole(words, k) for k in range(len(words))]
        return [self._entries[word].word_classes for word in words]

    def opens_compound(self, words: Words, position: int) -> bool:
        """True on "re" and on the hyphen in "re - elected", whose frame is on the last part."""
        if _HYPHENS.isdisjoint(words[position : position + 2]):
            return False
        lasts = range(position + 1, min(position + 3, len(words)))
        return any(self._whole(words, last) != words[last] for last in lasts)

    def choices(self, words: Words, position: int) -> list[Choice]:
        """Never empty: a word that the index lacks gets a guessed lemma and sense 01."""
        word, choices = self._whole(words, position), []
        following: list[str] = []
        for choice, particle in self._offered[word]:
            if particle:
                following = following or [
                    each.lower() for each in words[position + 1 : position + _PARTICLE_REACH]
                ]
                if particle not in following:
                    continue
                adjacent = [MATCH_FEATURES.index("adjacent")] * (following[0] == particle)
                choice = Choice(choice.roleset, (*choice.features, *adjacent))
            choices.append(choice)
        return choices or [Choice(f"{self._guess_lemma(word)}.01", (MATCH_FEATURES.index("any"),))]

    def offers(self, word: str, roleset: str) -> bool:
        """Whether the word can have the roleset, given the right particle."""
        return any(choice.roleset == roleset for choice, _ in self._offered[word])

    def core_roles(self, roleset: str) -> Collection[str] | None:
        """The numbered roles of all senses of the lemma, as the sense may be wrong."""
        return core_labels(self.core.get(stem_of(roleset)))

    def is_undescribed(self, roleset: str) -> bool:
        """Whether training gave its lemma a sense that no frame file limits the roles of."""
        return self.whole_verbs and roleset in self.rolesets and stem_of(roleset) not in self.core

    def _whole(self, words: Words, position: int) -> str:
        """The word, with the tokens before it if they are the start of a hyphenated verb."""
        if position > 1 and words[position - 1] in _HYPHENS:
            joined = f"{words[position - 2]}-{words[position]}"
            if self._entries[joined].is_whole_verb:
                return joined
        return words[position]

    def _guess_lemma(self, word: str) -> str:
        key = "_".join(form_key(word).split())
        if not self.whole_verbs:
            return re.sub(r"(?<=\w{3})(ing|ed|(?<![su])s)$", "", re.sub(r"ie[sd]$", "y", key))
        start, _, verb = key.rpartition("-")
        return start.replace("-", "") + self._lemmatise(verb) if verb else key

    @cached_property
    def _lemmatise(self) -> VerbLemmatiser:
        return VerbLemmatiser(
            lemma for lemma, entries in self.aliases.items() if any("v" in e[1] for e in entries)
        )

    def _entry(self, word: str) -> _Entry:
        key = form_key(word)
        return self._hyphenated(key) if "-" in key else self._look_up(key)

    def _hyphenated(self, key: str) -> _Entry:
        start, _, last = key.rpartition("-")
        listed, by_last_part = self._look_up(key), self._look_up(last)
        if self.whole_verbs and start.isalpha() and last.isalpha():
            for entry in (listed, self._look_up(start + last)):
                if entry.word_classes & _VERB:
                    return entry._replace(is_whole_verb=True)
            may_be_verb = by_last_part.word_classes & _VERB or not by_last_part.lemmas
            if start in _PREFIXES and may_be_verb and not listed.lemmas:
                return _Entry(key, (), by_last_part.word_classes, is_whole_verb=True)
        return listed if listed.lemmas else by_last_part

    def _look_up(self, key: str) -> _Entry:
        possible = dict.fromkeys([key, *self.lemmas.get(key, ()), *stems(key)])
        lemmas = tuple(filter(self.aliases.get, possible))
        present = "".join([entry[1] for lemma in lemmas for entry in self.aliases[lemma]])
        bits = [1 << k for k, name in enumerate(WORD_CLASSES) if name in present]
        return _Entry(key, lemmas, sum(bits))

    def _offer(self, word: str) -> list[tuple[Choice, str]]:
        """The word's choices, each with the particle that it needs, if any."""
        key, lemmas, *_ = self._entries[word]
        attested = self.lemmas.get(key, [])
        matches: dict[tuple[str, str], set[str]] = {}
        for lemma in lemmas:
            flags = ["exact"] * (lemma == key) + ["attested"] * (lemma in attested)
            for roleset, classes, particle in self.aliases[lemma]:
                features = {"any", "particle"} if particle else {"any"}
                matches.setdefault((roleset, particle), features).update(classes, flags)
        return [
            (Choice(r, (*sorted(map(MATCH_FEATURES.index, names)), *self.rolesets[r])), particle)
            for (r, particle), names in matches.items()
        ]
