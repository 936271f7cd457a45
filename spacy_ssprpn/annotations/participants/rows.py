"""Lists the participants of events, with one for each conjunct of a coordination."""

from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Span

from ..events.views import DocEvent
from ..phrases.heads import content_of, head_of_words
from ..phrases.syntax import NOMINALS
from ..sentences import DocSentence
from ..triples.coordination import members
from ..triples.parts import phrase_at, short_subject
from .referents import Place, referent_of, resolved_text


class Participant(NamedTuple):
    """Describes who or what fills a core role. `span` is its mention in the event's sentence."""

    name: str
    entity: str
    part: str
    verb: str
    factual: bool
    span: Span
    event: DocEvent


def participants_of(event: DocEvent) -> Iterator[Participant]:
    """Yield the participants of an event, with pronouns replaced by their referents."""
    for role in event.roles:
        if not (part := role.part):
            continue
        for literal in _members(role._sentence, *role._extents[0], event.negated):
            span, referent = literal[0].span(*literal[1:]), referent_of(*literal)
            places = list(_members(*referent)) if referent else []
            for sentence, start, end in places or [referent or literal]:
                name = resolved_text(sentence, start, end)
                entity = sentence[head_of_words(sentence.syntax, start, end)].ent_type_
                yield Participant(name, entity, part, event.lemma, event.factual, span, event)


def _members(
    sentence: DocSentence, start: int, end: int, is_negated: bool = False
) -> Iterator[Place]:
    """Yield the noun phrases in a list, or the one that these words are, without their asides."""
    syntax = sentence.syntax
    phrase = phrase_at(syntax, content_of(syntax, start, end))
    if phrase.label in NOMINALS or phrase.label.startswith(("NN", "PRP")):
        for member in members(syntax, phrase, is_negated):
            yield sentence, *short_subject(syntax, member)
