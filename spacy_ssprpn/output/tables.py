"""Defines the columns of each table: of events, frames, triples, and a pattern's matches."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, Token

from ..annotations.events.views import DocEvent
from ..annotations.extensions import get_events, get_frames, get_participants, get_triples
from ..annotations.frames import DocFrame
from ..annotations.sentences import DocSentence, marked_sentences
from ..annotations.triples.views import DocTriple
from ..pipeline.inputs.passages import Passage
from .sheets import Row

_ROLE_COLUMNS = {f"ARG{number}": f"ARG{number}" for number in range(5)}
_ROLE_COLUMNS |= {"ARGM-TMP": "time", "ARGM-LOC": "place"}
_QUALIFIERS = ("time", "place", "manner", "condition", "cause", "purpose", "other")
_SAID_BY_FIELDS = ("ARGM-MOD", "ARGM-NEG")
# Every row repeats its sentence, so without a limit one long sentence would fill the disk.
_CONTEXT_WORDS = 80
_MAY_BE_MARKUP = re.compile(r"[<&*_`~\[\n]|'''|[⁰¹²³⁴-⁹]")


class Table(NamedTuple):
    """Describes a table with a row for each item, such as an event.

    `start` returns the character offset of an item, and each of `columns` one of its cells.
    """

    start: Callable[[Any], int]
    columns: dict[str, Callable[[Any], Any]]

    @property
    def header(self) -> tuple[str, ...]:
        return ("file", "line", "start", *self.columns, "sentence")

    def rows(
        self, passage: Passage, doc: Doc, items: Iterable[Any], carried: Sequence[str]
    ) -> Iterator[Row]:
        """Yield each item's cells, followed by the `carried` columns of its row in the input."""
        sentences: list[DocSentence] = []
        for item in items:
            sentences, start = sentences or marked_sentences(doc[:]), self.start(item)
            at = bisect_left(sentences, start + 1, key=attrgetter("end_char"))
            yield (
                *(passage.file, passage.line, start),
                *[cell(item) for cell in self.columns.values()],
                _context(sentences[min(at, len(sentences) - 1)], start),
                *map(passage.meta.get, carried),
            )


def plain_text(words: Span | Token | None) -> str | None:
    """Return the text of some words without any markup in it."""
    if words is None or not _MAY_BE_MARKUP.search(words.text):
        return None if words is None else words.text
    span = words if isinstance(words, Span) else words.doc[words.i : words.i + 1]
    parts = ((each, each.words_in(span.start, span.end)) for each in marked_sentences(span))
    return " ".join(each.text(inside.start, inside.stop) for each, inside in parts if inside)


def _role(label: str) -> Callable[[DocEvent], str]:
    return lambda event: "; ".join([role.text for role in event.roles if role.label == label])


def _referent(label: str) -> Callable[[DocEvent], str | None]:
    return lambda event: next(
        (plain_text(r.referent) for r in event.roles if r.label == label), None
    )


def _other_roles(event: DocEvent) -> str:
    others = (r for r in event.roles if r.label not in (*_ROLE_COLUMNS, *_SAID_BY_FIELDS))
    return "; ".join(f"{role.label}: {role.text}" for role in others)


def _argument(label: str) -> Callable[[DocFrame], str]:
    pieces = label, f"C-{label}"
    return lambda frame: "; ".join([each.text for each in frame.arguments if each.label in pieces])


def _other_arguments(frame: DocFrame) -> str:
    others = (a for a in frame.arguments if a.label.removeprefix("C-") not in _ROLE_COLUMNS)
    return "; ".join(f"{each.label}: {each.text}" for each in others)


def _role_names(event: DocEvent) -> str:
    named = (role for role in event.roles if "ARGM" not in role.label and role.name)
    return "; ".join(f"{role.label}: {role.name}" for role in named)


def _triple_start(triple: DocTriple) -> int:
    """Return the subject's offset, or the object's if the subject is in a list's introduction."""
    subject, anchor = triple.subject_spans[0], triple.object_spans[0]
    is_apart = any(token.is_sent_start for token in subject.doc[subject.end : anchor.start + 1])
    return (anchor if is_apart else subject).start_char


def _qualifier(name: str) -> Callable[[DocTriple], str | None]:
    return lambda triple: triple.qualifiers.get(name)


EVENTS = Table(
    attrgetter("predicate.idx"),
    {
        "predicate": attrgetter("predicate_text"),
        **{name: attrgetter(name) for name in ("lemma", "roleset", "negated", "modal")},
        **{name: attrgetter(name) for name in ("asserted", "passive")},
        "parent": lambda event: None if (parent := event.parent) is None else parent.word,
        **{column: _role(label) for label, column in _ROLE_COLUMNS.items()},
        "other": _other_roles,
        "names": _role_names,
        "factual": attrgetter("factual"),
        "factuality": lambda event: event.factuality and round(event.factuality, 4),
        "condition": attrgetter("condition_text"),
        "source": attrgetter("source_text"),
        **{f"ARG{number}_referent": _referent(f"ARG{number}") for number in range(5)},
    },
)
FRAMES = Table(
    attrgetter("predicate.idx"),
    {
        "predicate": attrgetter("predicate_text"),
        "roleset": attrgetter("roleset"),
        **{column: _argument(label) for label, column in _ROLE_COLUMNS.items()},
        "other": _other_arguments,
    },
)
TRIPLES = Table(
    _triple_start,
    {
        **{name: attrgetter(name) for name in ("subject", "relation", "object")},
        "score": lambda triple: round(triple.score, 4),
        "asserted": attrgetter("asserted"),
        **{name: _qualifier(name) for name in _QUALIFIERS},
        "source": lambda triple: None if (event := triple.event) is None else event.source_text,
        **{name: attrgetter(name) for name in ("resolved_subject", "resolved_object")},
    },
)
PARTICIPANTS = Table(
    attrgetter("event.predicate.idx"),
    {
        **{name: attrgetter(name) for name in ("name", "entity", "part", "verb", "factual")},
        "text": lambda participant: plain_text(participant.span),
    },
)
MATCHES = Table(attrgetter("start_char"), {"label": attrgetter("label_"), "match": plain_text})
# The tables that `formats.FORMATS` names, each with the function that finds its items.
TABLES: dict[str, tuple[Table, Callable[[Doc], Iterable[Any]]]] = {
    "events": (EVENTS, get_events),
    "frames": (FRAMES, get_frames),
    "triples": (TRIPLES, get_triples),
    "participants": (PARTICIPANTS, get_participants),
}


def _context(sentence: DocSentence, offset: int) -> str:
    """Return the sentence's text, cut down to the words near this character offset."""
    at = bisect_left(sentence.starts, offset)
    start, end = max(at - _CONTEXT_WORDS, 0), min(at + _CONTEXT_WORDS, len(sentence))
    return "… " * (start > 0) + sentence.text(start, end) + " …" * (end < len(sentence))
