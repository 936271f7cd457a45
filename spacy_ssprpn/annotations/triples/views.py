"""Presents triples to users as text and spaCy Spans."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from spacy.tokens import Span

from ..events.reading import Reading
from ..events.views import DocEvent
from ..frames import JsonDict, Value
from ..participants.referents import resolved_text
from .nouns import noun_triples
from .parts import Part, Triple
from .qualifiers import qualifiers_of
from .verbs import VerbTriples


@dataclass(frozen=True, eq=False)
class DocTriple(Value):
    """A triple is one fact, as a subject, a relation and a short object.

    `asserted` is false for what is somebody's claim, has a condition, or is doubted by the model.
    """

    subject: str
    relation: str
    object: str
    score: float
    asserted: bool
    _triple: Triple = field(repr=False)
    _reading: Reading = field(repr=False)

    @cached_property
    def qualifiers(self) -> dict[str, str]:
        """Return the text of the fact's time, place, manner, condition and so on, by name."""
        reading = self._reading
        found = qualifiers_of(reading.syntax, reading.events, self._triple)
        texts = {name: _text(reading, tuple(extents)) for name, extents in found.items()}
        if "condition" in texts and (event := self.event) is not None:
            texts["condition"] = event.condition_text or ""  # with the items of its list
        return texts

    @property
    def resolved_subject(self) -> str:
        """Return the subject, with a pronoun's referent in its place where that is known."""
        return self._resolved(self._triple.subject)

    @property
    def resolved_object(self) -> str:
        """Return the object, with a pronoun's referent in its place where that is known."""
        return self._resolved((self._triple.object,))

    @property
    def subject_spans(self) -> list[Span]:
        return self._spans(self._triple.subject)

    @property
    def relation_spans(self) -> list[Span]:
        """Return the Spans of the relation. The "is" of an apposition has none."""
        return self._spans(self._triple.relation)

    @property
    def object_spans(self) -> list[Span]:
        return self._spans((self._triple.object,))

    @property
    def event(self) -> DocEvent | None:
        """Return the event of the relation's first verb, if it has one."""
        events = self._triple.events
        return DocEvent(self._reading, events[0]) if events else None

    @property
    def source(self) -> Span | None:
        """Return who says so, if the fact is reported or quoted and the text names them."""
        event = self.event
        return None if event is None else event.source

    def to_dict(self) -> JsonDict:
        """Return the triple as plain JSON values."""
        names: tuple[str, ...] = ("subject", "relation", "object", "qualifiers", "asserted")
        names += ("resolved_subject", "resolved_object")
        event = self.event
        return {name: getattr(self, name) for name in names} | {
            "source": None if event is None else event.source_text,
            "score": round(self.score, 4),
        }

    def __str__(self) -> str:
        return f"({self.subject}; {self.relation}; {self.object})"

    def _resolved(self, part: Part) -> str:
        places = (self._reading.place(*each) for each in part if not isinstance(each, str))
        return " ".join([resolved_text(owner.sentence, *extent) for owner, *extent in places])

    def _spans(self, part: Part) -> list[Span]:
        return [self._reading.span(*each) for each in part if not isinstance(each, str)]

    def _key(self) -> Hashable:
        first = next(each for each in self._triple.subject if not isinstance(each, str))
        owner, start, _ = self._reading.place(*first)
        return self.subject, self.relation, self.object, owner.sentence.starts[start]


def view_triples(reading: Reading) -> list[DocTriple]:
    """Return the triples whose object is in the sentence, each once, in their subjects' order."""
    syntax, events, offset = reading.syntax, reading.events, reading.offset
    unique: dict[tuple, Triple] = {}
    for triple in chain(VerbTriples(syntax, events), noun_triples(syntax, events)):
        if triple.object[0] >= offset:
            unique.setdefault(triple[:3], triple)
    views = []
    for triple in sorted(unique.values(), key=lambda each: (each.subject[0], each.object)):
        if triple.events:
            event = events[triple.events[0]]
            asserted = event.asserted and not event.is_doubted
        else:
            asserted = not reading.is_quoted(triple.object[0])
        subject, relation = _text(reading, triple.subject), _text(reading, triple.relation)
        object_ = reading.text(*triple.object)
        views.append(DocTriple(subject, relation, object_, triple.score, asserted, triple, reading))
    return views


def _text(reading: Reading, part: Part) -> str:
    return " ".join([each if isinstance(each, str) else reading.text(*each) for each in part])
