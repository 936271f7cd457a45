"""Events and triples as spaCy Tokens and Spans."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from spacy.tokens import Span

from ...structures.trees import Extent
from ..analysis import Analysis
from ..triples import find_triples
from ..triples.parts import Triple
from ..views import DocArgument, DocFrame, JsonDict, Value, frame_fields, view_argument
from .stance import Stance
from .words import labels_named


@dataclass(frozen=True, eq=False)
class DocEvent(DocFrame):
    """A frame that says something. `asserted` covers it together with its negation and modal."""

    lemma: str
    passive: bool
    modal: str | None
    negated: bool
    asserted: bool
    _analysis: Analysis = field(repr=False)
    _index: int = field(repr=False)

    @property
    def factual(self) -> bool:
        """Whether the sentence says that it happens or happened."""
        return self.asserted and not self.negated and self.modal is None

    @property
    def parent(self) -> "DocEvent | None":
        """The event with the smallest argument that holds this predicate."""
        index = self._analysis.events[self._index].parent
        return None if index is None else view_event(self._analysis, index)

    @cached_property
    def roles(self) -> list[DocArgument]:
        """The arguments, with `C-` pieces joined and `R-` words resolved."""
        roles = self._analysis.events[self._index].roles
        return [view_argument(self._analysis, self.roleset, *role) for role in roles]

    def get(self, role: str, default: Any = None) -> Any:
        """The first role with this label ("ARG0") or name ("buyer")."""
        return next(iter(self.get_all(role)), default)

    def get_all(self, role: str) -> list[DocArgument]:
        """A modifier, such as "time", can occur more than once."""
        labels = labels_named(self.roleset, role, [each.label for each in self.roles])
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
        """The labels, as of a dictionary."""
        return (each.label for each in self.roles)

    def to_dict(self) -> JsonDict:
        parent, (predicate, *particles) = self.parent, self._located_words()
        return {
            "predicate": predicate,
            "roleset": self.roleset,
            "particles": particles,
            **{name: getattr(self, name) for name in _PLAIN_FIELDS},
            "parent": None if parent is None else parent._located_words()[0],
            "roles": [role.to_dict() for role in self.roles],
        }

    def _key(self) -> Hashable:
        return super()._key(), tuple(getattr(self, name) for name in _PLAIN_FIELDS)


_PLAIN_FIELDS = ("lemma", "passive", "modal", "negated", "asserted", "factual")


@dataclass(frozen=True, eq=False)
class DocTriple(Value):
    """`asserted` is false for what the sentence only reports as somebody's claim."""

    subject: str
    relation: str
    object: str
    score: float
    asserted: bool
    _triple: Triple = field(repr=False)
    _analysis: Analysis = field(repr=False)

    @property
    def subject_spans(self) -> list[Span]:
        return self._spans(self._triple.subject)

    @property
    def relation_spans(self) -> list[Span]:
        """Empty where no word says the relation, as with the "is" of an apposition."""
        return self._spans(self._triple.relation)

    @property
    def object_spans(self) -> list[Span]:
        return self._spans(self._triple.object)

    @property
    def event(self) -> DocEvent | None:
        index = self._triple.event
        return None if index is None else view_event(self._analysis, index)

    def __str__(self) -> str:
        return f"({self.subject}; {self.relation}; {self.object})"

    def _spans(self, part: Sequence[Extent | str]) -> list[Span]:
        return [self._analysis.span(*each) for each in part if not isinstance(each, str)]

    def _key(self) -> Hashable:
        first = next(each for each in self._triple.subject if not isinstance(each, str))
        return self.subject, self.relation, self.object, self._analysis.tokens.starts[first[0]]


def view_event(analysis: Analysis, index: int) -> DocEvent:
    event = analysis.events[index]
    return DocEvent(
        *frame_fields(analysis, event.frame),
        *(event.lemma, event.passive, event.modal, event.negated),
        event.stance is Stance.ASSERTED,
        analysis,
        index,
    )


def view_events(analysis: Analysis) -> list[DocEvent]:
    return [view_event(analysis, index) for index in range(len(analysis.events))]


def view_triples(analysis: Analysis) -> list[DocTriple]:
    def text(part: Sequence[Extent | str]) -> str:
        return " ".join(p if isinstance(p, str) else analysis.tokens.text(*p) for p in part)

    return [
        DocTriple(
            text(t.subject), text(t.relation), text(t.object), t.score, t.asserted, t, analysis
        )
        for t in find_triples(analysis.syntax, analysis.events)
    ]
