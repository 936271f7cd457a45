"""Which rolesets a word may evoke, and the features that describe each of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from ..corpora.core_roles import core_role_table
from ..corpora.frame_files import Roleset
from ..lexicon.lookups import core_labels
from ..morphology.lemmas import lemma_of, stems
from ..networks.encoders.base import Words, plain_form
from ..structures.sentences import Sentence

_WORD_CLASSES = "vnj"  # verb, noun, adjective
_MIN_FEATURE_COUNT = 4
_PARTICLE_REACH = 8
_CACHED_WORDS = 50_000
# Features of the match between a word and a roleset. Index 0 is padding.
_MATCH_FEATURES = ("", "any", "exact", "attested", "particle", "adjacent", *_WORD_CLASSES)


class Choice(NamedTuple):
    roleset: str
    features: tuple[int, ...]


class _Entry(NamedTuple):
    choices: list[tuple[Choice, str]]  # each with the particle that it needs, if any
    word_classes: int


def _key(word: str) -> str:
    return plain_form(word).lower()


def _lemma(roleset: str) -> str:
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
        """Plain JSON values, as `build` makes them.

        `aliases` maps a lemma to its [roleset, word classes, particle] entries, `lemmas` a form
        seen in training to its lemmas, and `core` a lemma to the numbers of its roles.
        """
        self.features, self.rolesets, self.aliases = features, rolesets, aliases
        self.lemmas, self.core = lemmas, core
        self._entries: dict[str, _Entry] = {}

    @staticmethod
    def build(sentences: Iterable[Sentence], inventory: Sequence[Roleset]) -> dict[str, Any]:
        """The constructor's arguments, from training data and PropBank's frame files, if any."""
        uses = Counter(
            (_key(sentence.words[frame.predicate]), frame.roleset)
            for sentence in sentences
            for frame in sentence.frames or ()
        )
        counts = Counter[str]()
        lemmas = defaultdict(set)
        for (form, roleset), count in uses.items():
            counts[roleset] += count
            lemmas[form].add(re.split("[_ ]", _lemma(roleset))[0])
        # Senses from 91 on exist only in AMR.
        known = {r.id: r for r in inventory if r.id in counts or not re.search(r"\.9\d$", r.id)}
        described = {r: _describe(r, known.get(r)) for r in sorted({*counts, *known})}
        weights = Counter[str]()
        for roleset, features in described.items():
            weights.update(dict.fromkeys(features, counts[roleset]))
        frequent = sorted(name for name, count in weights.items() if count >= _MIN_FEATURE_COUNT)
        ids = {name: index for index, name in enumerate(frequent, len(_MATCH_FEATURES))}
        return {
            "features": len(_MATCH_FEATURES) + len(ids),
            "rolesets": {r: [ids[f] for f in names if f in ids] for r, names in described.items()},
            "aliases": _index_aliases(described, known),
            "lemmas": {form: sorted(found) for form, found in sorted(lemmas.items())},
            "core": _core_numbers(described, inventory),
        }

    def word_classes(self, word: str) -> int:
        """A bit each for verb, noun and adjective predicates with this form."""
        return self._entry(word).word_classes

    def choices(self, words: Words, position: int) -> list[Choice]:
        """Never empty: a word that the index lacks gets a guessed lemma and sense 01."""
        choices = []
        for choice, particle in self._entry(words[position]).choices:
            if particle:
                following = [w.lower() for w in words[position + 1 : position + _PARTICLE_REACH]]
                if particle not in following:
                    continue
                adjacent = [_MATCH_FEATURES.index("adjacent")] * (following[0] == particle)
                choice = Choice(choice.roleset, (*choice.features, *adjacent))
            choices.append(choice)
        if choices:
            return choices
        key = _key(words[position])
        guess = re.sub(r"(?<=\w{3})(ing|ed|(?<![su])s)$", "", re.sub(r"ie[sd]$", "y", key))
        return [Choice(f"{'_'.join(guess.split())}.01", (_MATCH_FEATURES.index("any"),))]

    def core_roles(self, roleset: str) -> Collection[str] | None:
        """The numbered roles of all senses of the lemma, as the sense may be wrong."""
        return core_labels(self.core.get(_lemma(roleset)))

    def _entry(self, word: str) -> _Entry:
        entry = self._entries.get(word)
        if entry is None:
            if len(self._entries) >= _CACHED_WORDS:
                self._entries.clear()
            key = _key(word)
            entry = self._look_up(key)
            if not entry.choices and "-" in key:
                entry = self._look_up(key.rpartition("-")[2])
            self._entries[word] = entry
        return entry

    def _look_up(self, key: str) -> _Entry:
        attested = self.lemmas.get(key, [])
        matches: dict[tuple[str, str], set[str]] = {}
        for lemma in dict.fromkeys([key, *attested, *stems(key)]):
            for roleset, classes, particle in self.aliases.get(lemma, ()):
                flags = {"exact": lemma == key, "attested": lemma in attested, "particle": particle}
                features = matches.setdefault((roleset, particle), {"any"})
                features.update(classes, (name for name, holds in flags.items() if holds))
        choices = [
            (Choice(r, (*sorted(map(_MATCH_FEATURES.index, names)), *self.rolesets[r])), particle)
            for (r, particle), names in matches.items()
        ]
        present = set().union(*matches.values())
        return _Entry(choices, sum(1 << k for k, c in enumerate(_WORD_CLASSES) if c in present))


def _describe(name: str, roleset: Roleset | None) -> list[str]:
    features = [name, f"sense {name.rpartition('.')[2]}"]
    for role in roleset.roles if roleset else ():
        features.append(f"{role.label} {role.function}")
        for link in role.links[-1:]:
            features += [f"{role.label} as {link.role}", link.verb_class.split("-")[0] + " class"]
    return list(dict.fromkeys(features))


def _index_aliases(names: Iterable[str], known: dict[str, Roleset]) -> dict[str, list[list[str]]]:
    aliases: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    for name in names:
        for text, pos in [(_lemma(name), ""), *(known[name].aliases if name in known else ())]:
            head, *rest = re.split("[_ ]", text.lower())
            key = (name, rest[0] if rest else "")
            classes = aliases[head].get(key, "") + pos
            aliases[head][key] = "".join(c for c in _WORD_CLASSES if c in classes)
    return {
        head: [[name, classes, particle] for (name, particle), classes in entries.items()]
        for head, entries in sorted(aliases.items())
    }


def _core_numbers(names: Collection[str], inventory: Sequence[Roleset]) -> dict[str, str]:
    """A lemma with a sense that no frame file describes is left out, and so has no limit."""
    table = core_role_table(inventory)
    undescribed = set(map(_lemma, set(names) - {roleset.id for roleset in inventory}))
    return {_lemma(r): table[lemma_of(r)] for r in names if _lemma(r) not in undescribed}
