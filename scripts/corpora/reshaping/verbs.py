"""This module finds verbs that can stand in for one another, in PropBank and WordNet."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spacy_ssprpn.structures.frames import UNKNOWN_ROLESET
from spacy_ssprpn.structures.lexicon.frame_files import Roleset
from spacy_ssprpn.structures.lexicon.lemmas import VerbLemmatiser
from spacy_ssprpn.structures.sentences import Sentence

_OBJECT_OPENERS = {"the", "a", "an", "his", "her", "their", "its", "our", "my", "your", "it"}


class Verb(NamedTuple):
    lemma: str
    roleset: str


class VerbStock:
    """A stock lists the transitive, hyphenated and unlisted verbs that reshaping can put in."""

    def __init__(
        self, rolesets: Sequence[Roleset], sentences: Iterable[Sentence], dictionary: Iterable[str]
    ) -> None:
        """Learn from `sentences` which senses are common and take an object."""
        uses, with_object = Counter[str](), set()
        for sentence in sentences:
            for frame in sentence.frames or ():
                uses[frame.roleset] += 1
                after = frame.predicate + 1
                if any(each[::2] == (after, "ARG1") for each in frame.arguments):
                    with_object |= (
                        {frame.roleset} if sentence.words[after] in _OBJECT_OPENERS else set()
                    )
        senses: dict[str, list[Roleset]] = defaultdict(list)
        for roleset in rolesets:
            for text in {alias.text for alias in roleset.aliases if alias.pos == "v"}:
                if re.fullmatch("[a-z]+(-[a-z]+)?", text):
                    senses[text].append(roleset)
        # With no context to say otherwise, a verb has its commonest sense.
        usual = {text: max(senses[text], key=lambda r: uses[r.id]) for text in sorted(senses)}
        self.transitive = [
            Verb(text, roleset.id)
            for text, roleset in usual.items()
            if roleset.id in with_object
            and text not in ("be", "do", "have")
            and any(role.label == "ARG0" for role in roleset.roles)
        ]
        self.hyphenated = [verb for verb in self.transitive if "-" in verb.lemma]
        self.unlisted = [
            Verb(lemma, UNKNOWN_ROLESET)
            for lemma in dictionary
            if lemma.isalpha() and lemma not in senses
        ]
        self.lemmatise = VerbLemmatiser(senses)
        self._usual = usual
        self._classes = {roleset.id: _classes(roleset) for roleset in rolesets}
        self._members: dict[tuple[str, ...], list[Verb]] = defaultdict(list)
        for verb in self.transitive:
            for key in self._classes[verb.roleset]:
                self._members[key].append(verb)

    def class_mates(self, roleset: str) -> list[Verb]:
        """Return the verbs of the same VerbNet class whose ARG0 and ARG1 mean the same."""
        return [verb for key in self._classes.get(roleset, ()) for verb in self._members[key]]

    def prefixed(self, prefix: str, verb: Verb) -> Verb:
        """Return a verb with a prefix, and with PropBank's roleset for it if there is one."""
        listed = self._usual.get(prefix.rstrip("-") + verb.lemma) or self._usual.get(
            prefix + verb.lemma
        )
        return Verb(prefix + verb.lemma, listed.id if listed else UNKNOWN_ROLESET)


def _classes(roleset: Roleset) -> list[tuple[str, ...]]:
    """Return each VerbNet class of the roleset, with the names that it gives ARG0 and ARG1."""
    names: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for role in roleset.roles:
        for link in role.links:
            names[link.version, link.verb_class][role.label] = link.role
    return [
        (*key, of["ARG0"], of["ARG1"]) for key, of in names.items() if {"ARG0", "ARG1"} <= {*of}
    ]
