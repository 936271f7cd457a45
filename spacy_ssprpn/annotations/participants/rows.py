"""Lists the participants of events, with one for each member of a list."""

from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Span

from ..events.views import DocEvent
from ..phrases.heads import content_of, head_of_words
from ..phrases.syntax import NOMINALS
from ..segmentation import DocSentence
from ..triples.coordination import members
from ..triples.parts import phrase_at, short_subject
from .referents import Place, referent_of, resolved_text


class Participant(NamedTuple):
    """Is somebody or something in a core role. `span` is what the event's sentence has there."""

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
        if part := role.part:
            for sentence, *extent in _members(role._sentence, *role._extents[0], event.negated):
                span = sentence.span(*extent)
                referent = referent_of(sentence, *extent)
                named = referent and list(_members(*referent))
                for own, start, end in named or [referent or (sentence, *extent)]:
                    head = own[head_of_words(own.syntax, start, end)]
                    name = resolved_text(own, start, end)
                    yield Participant(
                        name, head.ent_type_, part, event.lemma, event.factual, span, event
                    )


def _members(
    sentence: DocSentence, start: int, end: int, is_negated: bool = False
) -> Iterator[Place]:
    """Yield the noun phrases in a list, or the one that these words are, without their asides."""
    syntax = sentence.syntax
    phrase = phrase_at(syntax, content_of(syntax, start, end))
    if phrase.label in NOMINALS or phrase.label.startswith(("NN", "PRP")):
        for member in members(syntax, phrase, is_negated):
            yield sentence, *short_subject(syntax, member)
