"""Tells which rolesets a word may evoke, and which features describe each of them."""

from collections.abc import Collection
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from ...structures.frames import UNKNOWN_ROLESET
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
    """Holds a word's lookup key and lemmas. Its rolesets wait, as most words are no predicates."""

    key: str
    lemmas: tuple[str, ...]  # those of its possible lemmas that have rolesets
    word_classes: int
    is_whole_verb: bool = False  # for a hyphenated word: whether its parts make one verb


def form_key(word: str) -> str:
    return plain_form(word).lower()


def stem_of(roleset: str) -> str:
    """Return a roleset without its sense, as "give_up" for "give_up.07"."""
    return roleset.rpartition(".")[0] or roleset


class RolesetIndex:
    def __init__(
        self,
        features: int,
        rolesets: dict[str, list[int]],
        aliases: dict[str, list[list[str]]],
        lemmas: dict[str, list[str]],
        core: dict[str, str],
    ) -> None:
        """Take the JSON tables that `build_index` makes.

        `aliases` maps a lemma to its [roleset, word classes, particle] entries, `lemmas` a form
        seen in training to its lemmas, and `core` a lemma to the numbers of its roles.
        """
        self.features, self.rolesets, self.aliases = features, rolesets, aliases
        self.lemmas, self.core = lemmas, core
        self._entries, self._offered = Memo(self._entry), Memo(self._offer)

    def word_classes(self, words: Words) -> list[int]:
        """Return three bits a word: whether it can be a verb, noun or adjective predicate."""
        if not _HYPHENS.isdisjoint(words):
            words = [self._whole(words, k) for k in range(len(words))]
        return [self._entries[word].word_classes for word in words]

    def opens_compound(self, words: Words, position: int) -> bool:
        """Tell whether the word is "re" or the hyphen in a verb such as "re - elected"."""
        if _HYPHENS.isdisjoint(words[position : position + 2]):
            return False
        lasts = range(position + 1, min(position + 3, len(words)))
        return any(self._whole(words, last) != words[last] for last in lasts)

    def choices(self, words: Words, position: int) -> list[Choice]:
        """List a predicate's possible rolesets. An unknown word gets its likely lemma and .01."""
        word = self._whole(words, position)
        choices, by_particle = self._offered[word]
        following = words[position + 1 : position + _PARTICLE_REACH] if by_particle else ()
        for distance, particle in enumerate(dict.fromkeys(map(str.lower, following))):
            if particle in by_particle:
                adjacent = (MATCH_FEATURES.index("adjacent"),) * (distance == 0)
                choices = [*choices, *(Choice(r, f + adjacent) for r, f in by_particle[particle])]
        return choices or [Choice(self._guess_roleset(word), (MATCH_FEATURES.index("any"),))]

    def offers(self, word: str, roleset: str) -> bool:
        """Tell whether the word can have the roleset, given the right particle."""
        plain, by_particle = self._offered[word]
        return any(choice.roleset == roleset for choice in chain(plain, *by_particle.values()))

    def core_roles(self, roleset: str) -> Collection[str] | None:
        """Return the numbered roles of all senses of the lemma, since the sense may be wrong."""
        return core_labels(self.core.get(stem_of(roleset)))

    def is_undescribed(self, roleset: str) -> bool:
        """Tell whether training gave the lemma a sense whose roles no frame file lists."""
        return roleset in self.rolesets and stem_of(roleset) not in self.core

    def _whole(self, words: Words, position: int) -> str:
        """Return the word, joined to the tokens before it if they start a hyphenated verb."""
        if position > 1 and words[position - 1] in _HYPHENS:
            joined = f"{words[position - 2]}-{words[position]}"
            if self._entries[joined].is_whole_verb:
                return joined
        return words[position]

    def _guess_roleset(self, word: str) -> str:
        if not self.rolesets:  # as in the multilingual model, whose words are not English
            return UNKNOWN_ROLESET
        key = "_".join(form_key(word).split())
        start, _, verb = key.rpartition("-")
        return (start.replace("-", "") + self._lemmatise(verb) if verb else key) + ".01"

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
        if start.isalpha() and last.isalpha():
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

    def _offer(self, word: str) -> tuple[list[Choice], dict[str, list[Choice]]]:
        """Return the word's choices that need no particle, and the others by their particle."""
        key, lemmas, *_ = self._entries[word]
        attested = self.lemmas.get(key, [])
        matches: dict[tuple[str, str], set[str]] = {}
        for lemma in lemmas:
            flags = ["exact"] * (lemma == key) + ["attested"] * (lemma in attested)
            for roleset, classes, particle in self.aliases[lemma]:
                features = {"any", "particle"} if particle else {"any"}
                matches.setdefault((roleset, particle), features).update(classes, flags)
        by_particle: dict[str, list[Choice]] = {}
        for (roleset, particle), names in matches.items():
            ids = (*sorted(map(MATCH_FEATURES.index, names)), *self.rolesets[roleset])
            by_particle.setdefault(particle, []).append(Choice(roleset, ids))
        return by_particle.pop("", []), by_particle
