"""Defines what `search` looks for: phrases that match a tree pattern, or events."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from spacy.tokens import Doc, Span

from ...annotations.events.views import DocEvent
from ...annotations.events.words import is_in_class, is_verbnet_class
from ...annotations.extensions import get_events, get_head, search
from ...annotations.frames import DocArgument
from ...annotations.patterns.patterns import compile_pattern
from ...annotations.printing.drawing import one_line
from ...annotations.readers.labels import did_you_mean
from ...errors import AnnotationError, SettingError
from ...output.tables import EVENTS, MATCHES, plain_text
from ...structures.lexicon.lemmas import lemma_of
from ...structures.lexicon.lookups import bundled_lexicon


@dataclass(frozen=True)
class TreeQuery:
    """Finds the phrases that match a pattern."""

    pattern: str
    table = MATCHES
    counted_by = "match"

    def __post_init__(self) -> None:
        compile_pattern(self.pattern)

    def find(self, doc: Doc) -> list[Span]:
        return search(doc, self.pattern)

    def counted_as(self, match: Span) -> str:
        return one_line(plain_text(match) or "")


@dataclass(frozen=True)
class EventQuery:
    """Finds the events whose predicate and roles fit a description.

    The predicate must fit one of `rolesets`, `lemmas` and `classes`, if any is given. `words` and
    `entities` pair a role with what it must hold. All of the words must fit, and for each role one
    of its entity types. A pronoun also fits by its referent.
    """

    rolesets: Sequence[str] = ()
    lemmas: Sequence[str] = ()
    classes: Sequence[str] = ()
    words: Sequence[tuple[str, str]] = ()
    entities: Sequence[tuple[str, str]] = ()
    factual: bool = False
    table = EVENTS
    counted_by = "roleset"

    def __post_init__(self) -> None:
        for name in self.classes:
            if not is_verbnet_class(name):
                known = (key.split()[-1] for key in bundled_lexicon().table("verb_classes"))
                hint = did_you_mean(name, known) or "; they look like get-13.5.1"
                raise SettingError(f"VerbNet has no class {name!r}{hint}")

    def find(self, doc: Doc) -> list[DocEvent]:
        if self.entities and len(doc) and not doc.has_annotation("ENT_IOB"):
            raise AnnotationError(
                "the text has no entities to search; use a pipeline that finds them, as in "
                "--model en_core_web_sm"
            )
        return [e for e in get_events(doc) if self._fits_predicate(e) and self._fits_roles(e)]

    def counted_as(self, event: DocEvent) -> str:
        return event.roleset

    def _fits_predicate(self, event: DocEvent) -> bool:
        if self.factual and not event.factual:
            return False
        lemmas = (event.lemma, lemma_of(event.roleset))
        fits = [
            *(roleset.lower() == event.roleset for roleset in self.rolesets),
            *(lemma.lower() in lemmas for lemma in self.lemmas),
            *(is_in_class(event.roleset, name) for name in self.classes),
        ]
        return any(fits) or not fits

    def _fits_roles(self, event: DocEvent) -> bool:
        types: dict[str, list[str]] = {}
        for name, label in self.entities:
            types.setdefault(name.lower(), []).append(label.lower())
        return all(
            any(_has_words(role, words) for role in event.get_all(name))
            for name, words in self.words
        ) and all(
            # By the head, since "the boss of Acme" is no company.
            any(_entity_type(role) in labels for role in event.get_all(name))
            for name, labels in types.items()
        )


Query = TreeQuery | EventQuery


def _has_words(role: DocArgument, words: str) -> bool:
    """Tell whether a role or its referent holds these whole words, in any letter case."""
    whole_words = rf"(?<!\w){re.escape(one_line(words))}(?!\w)"
    texts = filter(None, (role.text, plain_text(role.referent)))
    return not words or any(re.search(whole_words, one_line(t), re.IGNORECASE) for t in texts)


def _entity_type(role: DocArgument) -> str:
    referent = role.referent
    return ((referent and get_head(referent)) or role.head).ent_type_.lower()
