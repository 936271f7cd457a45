"""Presents stored frames as spaCy Tokens and Spans."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from spacy.tokens import Span, Token

from ..structures.frames import Frame
from ..structures.trees import Extent
from .events.words import role_name
from .participants.parts import part_of
from .participants.referents import Place, as_span, find_referent
from .phrases.heads import content_of, head_of_words
from .sentences import DocSentence

JsonDict = dict[str, Any]


class Value:
    """Makes results equal by their text, offsets and labels, ignoring their Doc and scores."""

    def _key(self) -> Hashable:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Value) and type(other) is type(self) and self._key() == other._key()
        )

    def __hash__(self) -> int:
        return hash(self._key())


@dataclass(frozen=True, eq=False)
class DocArgument(Value):
    """Represents an argument of a frame, or a role of an event.

    A discontinuous role has several `pieces`. `span`, `head` and `content` are those of the first.
    """

    label: str
    span: Span
    score: float
    _frame: Frame = field(repr=False)
    _extents: Sequence[Extent] = field(repr=False)
    _sentence: DocSentence = field(repr=False)

    @property
    def pieces(self) -> list[Span]:
        return [self.span, *(self._sentence.span(*each, self.label) for each in self._extents[1:])]

    @property
    def text(self) -> str:
        return " ".join(self._sentence.text(*extent) for extent in self._extents)

    @property
    def name(self) -> str | None:
        """Return a name such as "buyer" or "time", or None if the role has no description."""
        return role_name(self._frame.roleset, self.label, self._frame.names)

    @property
    def part(self) -> str | None:
        """Return "agent", "patient", "recipient" or "other". A modifier has no part."""
        return part_of(self._frame, self.label, self._sentence.syntax, self._extents[0])

    @property
    def referent(self) -> Span | None:
        """Return the noun phrase that the argument stands for, if it is a resolved pronoun."""
        return as_span(self._referent())

    @property
    def head(self) -> Token:
        return self._sentence[head_of_words(self._sentence.syntax, *self._extents[0])]

    @property
    def content(self) -> Span:
        """Return the Span without its preposition."""
        return self._sentence.span(*content_of(self._sentence.syntax, *self._extents[0]))

    @property
    def entities(self) -> list[Span]:
        """Return the Doc's entities that share a token with the argument."""
        return list(dict.fromkeys(each for piece in self.pieces for each in entities_in(piece)))

    def to_dict(self) -> JsonDict:
        locate, syntax = self._sentence.locate, self._sentence.syntax
        head = head_of_words(syntax, *self._extents[0])
        return {
            "label": self.label,
            "name": self.name,
            **locate(*self._extents[0]),
            "text": self.text,
            "pieces": [locate(*extent) for extent in self._extents],
            "head": locate(head, head + 1),
            "content": locate(*content_of(syntax, *self._extents[0])),
            "entities": [{"label": each.label_, **located(each)} for each in self.entities],
            "part": self.part,
            "referent": (place := self._referent()) and place[0].locate(*place[1:]),
            "score": round(self.score, 4),
        }

    def __str__(self) -> str:
        return self.text

    def _referent(self) -> Place | None:
        syntax, (start, end) = self._sentence.syntax, self._extents[0]
        is_pronoun = any(tag.startswith("PRP") for tag in syntax.tags[start:end][-2:])
        if is_pronoun and len(content := range(*content_of(syntax, start, end))) == 1:
            return find_referent(self._sentence[content.start])
        return None

    def _key(self) -> Hashable:
        starts = self._sentence.starts
        return self.label, self.text, tuple(starts[start] for start, _ in self._extents)


class DocFrame(Value):
    """Presents a predicate with its arguments. Tokens and Spans are made when they are read."""

    def __init__(self, sentence: DocSentence, frame: Frame) -> None:
        self._sentence, self._frame = sentence, frame

    @property
    def predicate(self) -> Token:
        return self._sentence[self._frame.predicate]

    @property
    def word(self) -> str:
        """Return the predicate's own word, also where it is a part of a merged token."""
        return self._sentence.words[self._frame.predicate]

    @property
    def predicate_text(self) -> str:
        """Return the predicate and its particles as text, such as "gave up", without markup."""
        positions = sorted((self._frame.predicate, *self._frame.particles))
        return " ".join([self._sentence.words[at] for at in positions])

    @property
    def roleset(self) -> str:
        return self._frame.roleset

    @cached_property
    def arguments(self) -> list[DocArgument]:
        return [
            view_argument(self._sentence, self._frame, label, [(start, end)], score)
            for start, end, label, score in self._frame.arguments
        ]

    @property
    def particles(self) -> list[Token]:
        """Return the other words of the predicate, such as "up" in "give it up"."""
        return [self._sentence[at] for at in self._frame.particles]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"

    @property
    def title(self) -> str:
        """Return the roleset, or the predicate's word if there is none, as outside English."""
        return self.roleset or self.word

    def __str__(self) -> str:
        roles = ", ".join(f"{each.label}={each.text!r}" for each in self.arguments)
        return f"{self.title}({roles})"

    def _key(self) -> Hashable:
        words = tuple((word["start"], word["text"]) for word in self._located_words())
        return words, self.roleset, tuple(self.arguments)

    def _located_words(self) -> list[JsonDict]:
        """Return the text and offsets of the predicate, and then those of its particles."""
        positions = (self._frame.predicate, *self._frame.particles)
        return [self._sentence.locate(at, at + 1) for at in positions]


def view_argument(
    sentence: DocSentence, frame: Frame, label: str, extents: Sequence[Extent], score: float
) -> DocArgument:
    return DocArgument(label, sentence.span(*extents[0], label), score, frame, extents, sentence)


def located(text: Span | Token) -> JsonDict:
    """Return the text together with the offsets of its characters in the Doc."""
    start = text.idx if isinstance(text, Token) else text.start_char
    return {"text": text.text, "start": start, "end": start + len(text.text)}


def entities_in(span: Span) -> list[Span]:
    """Return the entities that overlap a span. Unlike `Span.ents`, it reads only near the span."""
    doc, entities = span.doc, []
    for token in span:
        if token.ent_iob_ == "B" or (token.ent_iob_ == "I" and token.i == span.start):
            start, end = token.i, token.i + 1
            while start and doc[start].ent_iob_ == "I":
                start -= 1
            while end < len(doc) and doc[end].ent_iob_ == "I":
                end += 1
            labels = {"kb_id": token.ent_kb_id, "span_id": token.ent_id}
            entities.append(Span(doc, start, end, token.ent_type, **labels))  # type: ignore[arg-type]
    return entities
