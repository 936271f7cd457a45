"""Presents events to users as spaCy Tokens and Spans."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from operator import attrgetter
from typing import Any

from spacy.tokens import Span

from ...structures.trees import Extent
from ..frames import DocArgument, DocFrame, JsonDict, located, view_argument
from ..participants.parts import AGENT, PATIENT, RECIPIENT
from .reading import Reading
from .words import labels_named

_PLAIN_FIELDS = ("lemma", "passive", "modal", "negated", "asserted", "factual")


def _of_event(name: str) -> Any:
    return property(attrgetter(f"_event.{name}"))


class DocEvent(DocFrame):
    """Represents a predicate with its roles, whether it happened, and who says so.

    `asserted` covers the event together with its negation and modal. `factual` tells whether the
    text says that it happens or happened, and `factuality` is the probability of that.
    """

    lemma: str = _of_event("lemma")
    passive: bool = _of_event("passive")
    modal: str | None = _of_event("predication.modal")
    negated: bool = _of_event("negated")
    asserted: bool = _of_event("asserted")
    factual: bool = _of_event("factual")
    factuality: float | None = _of_event("factuality")

    def __init__(self, reading: Reading, index: int) -> None:
        """Wrap event `index`. One from a list's introduction keeps that sentence's frame."""
        self._reading, self._index, self._event = reading, index, reading.events[index]
        owner, frame = reading, self._event.frame
        if reading.offset:
            owner, at, _ = reading.place(frame.predicate, frame.predicate + 1)
            frame = next(each for each in owner.sentence.frames if each.predicate == at)
        super().__init__(owner.sentence, frame)

    @property
    def condition(self) -> Span | None:
        """Return the "if", "unless" or "provided that" clause that the event depends on."""
        extent = self._event.stance.condition
        if extent is None:
            return None
        places = self._reading.with_items(*extent)
        spans = [each.sentence.span(start, end) for each, start, end in places]
        return spans[0].doc[spans[0].start : spans[-1].end]

    @property
    def source(self) -> Span | None:
        """Return who says so, if the event is reported or quoted and the text names them."""
        reading, extent = self._source()
        return extent and reading.span(*extent)

    @property
    def condition_text(self) -> str | None:
        """Return the words of `condition`, without markup and whatever tokens were merged."""
        extent = self._event.stance.condition
        if extent is None:
            return None
        places = self._reading.with_items(*extent)
        return " ".join(each.sentence.text(*words) for each, *words in places)

    @property
    def source_text(self) -> str | None:
        """Return the words of `source`, without markup and whatever tokens were merged."""
        reading, extent = self._source()
        return extent and reading.text(*extent)

    @property
    def parent(self) -> "DocEvent | None":
        """Return the event with the smallest argument that holds this predicate."""
        index = self._reading.parents[self._index]
        return None if index is None else DocEvent(self._reading, index)

    @cached_property
    def roles(self) -> list[DocArgument]:
        """Return the roles, shared ones too, with `C-` spans joined and `R-` words resolved."""
        found = []
        for label, pieces, score in self._event.roles:
            places = [self._reading.place(*piece) for piece in pieces]
            reading = places[0][0]
            extents = [(start, end) for each, start, end in places if each is reading]
            found.append(view_argument(reading.sentence, self._frame, label, extents, score))
        return found

    def get(self, role: str, default: Any = None) -> Any:
        """Return the first role with this label ("ARG0"), name ("buyer") or part ("agent")."""
        return next(iter(self.get_all(role)), default)

    def get_all(self, role: str) -> list[DocArgument]:
        """Return all roles with this label, name or part. A "time" can occur twice, say."""
        if (part := role.strip().lower()) in (AGENT, PATIENT, RECIPIENT):
            return [each for each in self.roles if each.part == part]
        labels = labels_named(self.roleset, role, list(self), self._frame.names)
        return [each for each in self.roles if each.label in labels]

    def __getitem__(self, role: str) -> DocArgument:
        found = self.get(role)
        if found is None:
            held = ", ".join(f"{each.label} ({each.name})" for each in self.roles)
            raise KeyError(f"{self.roleset} has no role {role!r} here. It has: {held}.")
        return found

    def __contains__(self, role: str) -> bool:
        return self.get(role) is not None

    def __iter__(self) -> Iterator[str]:
        """Yield the labels of the roles, as a dictionary would."""
        return (each.label for each in self.roles)

    def to_dict(self) -> JsonDict:
        """Return the event as plain JSON values, with character offsets."""
        parent, (predicate, *particles) = self.parent, self._located_words()
        return {
            "predicate": predicate,
            "roleset": self.roleset,
            "particles": particles,
            **{name: getattr(self, name) for name in _PLAIN_FIELDS},
            "factuality": None if self.factuality is None else round(self.factuality, 4),
            "condition": self._located_condition(),
            "source": located_words(*self._source()),
            "parent": None if parent is None else parent._located_words()[0],
            "roles": [role.to_dict() for role in self.roles],
        }

    def _located_condition(self) -> JsonDict | None:
        extent = self._event.stance.condition
        if extent and len(self._reading.with_items(*extent)) > 1 and (span := self.condition):
            return located(span)
        return located_words(self._reading, extent)

    def _source(self) -> tuple[Reading, Extent | None]:
        reading, stance = self._reading, self._event.stance
        is_quoted = stance.source is None and self._event.is_quoted
        return (is_quoted and reading.speaker()) or (reading, stance.source)

    def _key(self) -> Hashable:
        return super()._key(), tuple(getattr(self, name) for name in _PLAIN_FIELDS)


def view_events(reading: Reading) -> list[DocEvent]:
    """Return a sentence's events, without those of the introduction to its list."""
    offset = reading.offset
    return [
        DocEvent(reading, k) for k, e in enumerate(reading.events) if e.frame.predicate >= offset
    ]


def located_words(reading: Reading, extent: Extent | None) -> JsonDict | None:
    """Return the text and character offsets of an extent of `reading.syntax`, if it has one."""
    if extent is None:
        return None
    owner, start, end = reading.place(*extent)
    return owner.sentence.locate(start, end)
