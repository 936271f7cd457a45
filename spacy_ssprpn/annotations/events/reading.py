"""Finds a sentence's events in context, where a neighbour may introduce a list or a speaker."""

import weakref
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

from spacy.attrs import ORTH, SENT_START
from spacy.tokens import Span

from ...structures.sentences import Sentence
from ...structures.trees import Extent
from ..phrases.syntax import Syntax
from ..sentences import DocSentence, marked_sentences
from .attitudes import Attitude, attitude
from .finding import Event, find_events, find_parents
from .lists import joined, lacks_subject, marker_style, stem_length
from .quotations import Mark, marks_in, quoted_words

# How many sentences a list and a quotation may have, and how many lists may be nested.
_LONGEST_LIST, _LONGEST_QUOTATION, _DEEPEST_LIST = 200, 30, 4


class _Readings(list["Reading"]):
    """Caches the `Reading`s of one Span, with a `state` that shows when they are stale."""

    state: tuple[Any, ...]


# Events and triples are often read one after another, and so are a Doc's sentences. The reference
# is weak, so that no Doc is kept alive.
_latest = weakref.ref(_Readings())


def readings_of(span: Span) -> list["Reading"]:
    """Return a `Reading` for each sentence that shares a token with `span`."""
    global _latest
    latest, doc = _latest() or _Readings(), span.doc
    extent = latest and latest[0].sentence.doc is doc and latest.state[:2]
    if extent == (span.start, span.end) and latest.state == _state(span, latest):
        return latest
    readings = _Readings(Reading(sentence) for sentence in marked_sentences(span))
    if not readings:
        return readings
    for first, second in pairwise(readings):
        first.following, second.previous = second, first
    follows = (
        extent
        and extent[1] == span.start
        and latest[-1].sentence.end_char <= readings[0].sentence.start_char
    )
    if extent and follows and latest.state == _state(doc[extent[0] : extent[1]], latest):
        readings[0].previous = latest[-1]
    readings[0].among = readings
    readings.state, _latest = _state(span, readings), weakref.ref(readings)
    return readings


def _state(span: Span, readings: list["Reading"]) -> tuple[Any, ...]:
    """Return a value that changes with a Span's tokens, boundaries and analyses."""
    stamps = [reading.sentence.record.stamp() for reading in readings]
    text: Any = span.doc if len(span) == len(span.doc) else span  # a Doc's method is far quicker
    layout = text.to_array([ORTH, SENT_START])
    return span.start, span.end, len(span.doc), layout.tobytes(), stamps


class Reading:
    """Holds a sentence with its events, and consults its neighbours only when it needs them.

    If the sentence is a list item, `syntax` and `events` begin with its stems (the words that
    introduce the lists it is in), and the sentence's own words begin at `offset`.
    """

    among: list["Reading"]  # keeps the whole list for as long as one of its events is in use

    def __init__(self, sentence: DocSentence) -> None:
        self.sentence = sentence

    @cached_property
    def previous(self) -> "Reading | None":
        return self._neighbour(range(self.sentence[0].i - 1, -1, -1))

    @cached_property
    def following(self) -> "Reading | None":
        return self._neighbour(range(self.sentence[-1].i + 1, len(self.sentence.doc)))

    @property
    def syntax(self) -> Syntax:
        return self._whole[0]

    @property
    def offset(self) -> int:
        return len(self.syntax.words) - len(self.sentence)

    @property
    def events(self) -> list[Event]:
        return self._whole[1]

    @cached_property
    def parents(self) -> list[int | None]:
        return find_parents(self.events)

    def place(self, start: int, end: int) -> tuple["Reading", int, int]:
        """Return the sentence that some words of `syntax` begin in, and their positions there."""
        for reading, length in self._whole[2]:
            if start < length:
                return reading, start, min(end, length)
            start, end = start - length, end - length
        return self, start, end

    def span(self, start: int, end: int) -> Span:
        """Return the Span of some words of `syntax`."""
        reading, start, end = self.place(start, end)
        return reading.sentence.span(start, end)

    def text(self, start: int, end: int) -> str:
        """Return the text of some words of `syntax`."""
        reading, start, end = self.place(start, end)
        return reading.sentence.text(start, end)

    def with_items(self, start: int, end: int) -> list[tuple["Reading", int, int]]:
        """Return the `place` of some words, and that of each item of a list that they introduce.

        A condition such as "if:" or "if the tenant:" is whole only with its items.
        """
        places = [self.place(start, end)]
        stem, start, end = places[0]
        words = stem.sentence.words
        is_last = all(word in (":", ";", ",", ".", "and", "or") for word in words[end:])
        if not (is_last and start < stem_length(words)):
            return places
        known, item = {stem.sentence.start_char}, stem.following
        while item and item._stem and item._stem[0].sentence.start_char in known:
            known.add(item.sentence.start_char)
            places.append((item, 0, len(item.sentence) - (item.sentence.words[-1] == ".")))
            item = item.following
        return places

    def is_quoted(self, at: int) -> bool:
        """Tell whether word `at` of `syntax` lies in one of this sentence's quotations."""
        return any(start <= at - self.offset < end for start, end in self._quoted)

    def speaker(self) -> tuple["Reading", Extent] | None:
        """Return who speaks in this sentence's quotation, from the nearest sentence that says."""
        earlier = [self]
        for reading, previous in islice(self._earlier_pairs(), _LONGEST_QUOTATION):
            # A quotation of several paragraphs opens each one, and closes only the last.
            if not (reading._open_strokes or previous._ends_in_quotation):
                break
            earlier.append(previous)
        later = [self]
        while (following := later[-1].following) and following._open_strokes:
            later.append(following)
        # In '"No," said Ann. "It is late."', the second quotation goes on from the first.
        first = earlier[-1]
        before = [first.previous] if first.previous and not first._line_breaks else []
        for reading in (*earlier, *later[1:], *before):
            if extent := reading._speaker:
                return reading, extent
        return None

    @cached_property
    def _speaker(self) -> Extent | None:
        """Return the subject of the last verb of reporting that is not itself quoted."""
        for event in reversed(self.events):
            verb, subject = event.predication.word, event.predication.subject
            if subject and not event.is_quoted and attitude(verb) is Attitude.REPORTS:
                return self.syntax.trimmed(*subject.extent)
        return None

    @cached_property
    def _whole(self) -> tuple[Syntax, list[Event], list[tuple["Reading", int]]]:
        """Return the syntax and events of the sentence with its stems, and those stems."""
        syntax, frames = self.sentence.syntax, self.sentence.frames
        stems: list[tuple[Reading, int]] = []
        reading, whole = self, None
        while len(stems) < _DEEPEST_LIST and (stem := reading._stem):
            reading, length = stem
            longer = joined(reading._analysed(), length, whole or self._analysed())
            if longer is None:
                break
            whole, stems = longer, [stem, *stems]
        after = self.following if syntax.words[-1] == ":" else None
        following = after.sentence.words if after else ()
        if not (whole and whole.tree):
            return syntax, find_events(syntax, frames, self._quoted, 0, following), stems
        syntax, offset = Syntax(whole.words, whole.tree), len(whole) - len(self.sentence)
        moved = [(start + offset, end + offset) for start, end in self._quoted]
        return syntax, find_events(syntax, whole.frames or (), moved, offset, following), stems

    def _analysed(self) -> Sentence:
        return Sentence(self.sentence.intended, self.sentence.tree, self.sentence.frames)

    @cached_property
    def _stem(self) -> tuple["Reading", int] | None:
        """Return the sentence that introduces this one as an item, and how many of its words do."""
        if self.previous is None:
            return None
        style, nearest = self._style, None
        for item, stem in islice(self._earlier_pairs(), _LONGEST_LIST):
            words = stem.sentence.words
            if length := stem_length(words):
                is_inline = length < len(words)
                first_style = marker_style(words[length : length + 4]) if is_inline else item._style
                if style and first_style:
                    nearest = nearest or (None if stem._style == style else (stem, length))
                    if first_style == style:
                        return stem, length
                elif not (style or first_style):
                    breaks = 0 if is_inline else item._line_breaks
                    is_alike = self._line_breaks == breaks or 0 < self._line_breaks < breaks
                    is_first = item is self and not is_inline
                    return (stem, length) if is_first or (is_alike and self._goes_on) else None
            if not (stem._style or (style and not stem._line_breaks) or stem._goes_on):
                break
            if not style and (stem._style or not self._goes_on):
                break
        return nearest

    @cached_property
    def _style(self) -> str:
        """Return the kind of the sentence's list marker, with its indentation."""
        style = marker_style(self.sentence.words[:4])
        return style and (self._gap.rpartition("\n")[2] * (len(style) == 1) + style)

    @cached_property
    def _goes_on(self) -> bool:
        """Tell whether a sentence without a marker can be a later item of a list."""
        after_item = self.previous and self.previous.sentence.words[-1] in (";", "and", "or")
        return bool(after_item) or lacks_subject(self.sentence.syntax)

    @cached_property
    def _quoted(self) -> tuple[Extent, ...]:
        return quoted_words(self._marks, self._open_strokes, len(self.sentence))

    @property
    def _ends_in_quotation(self) -> bool:
        return bool(self._quoted) and self._quoted[-1][1] == len(self.sentence)

    @cached_property
    def _marks(self) -> list[Mark]:
        return list(marks_in(self.sentence))

    @cached_property
    def _open_strokes(self) -> int:
        """Return 1 or 2 if the sentence starts inside single or double quotes, and else 0."""
        closed = set()
        for later, earlier in islice(self._earlier_pairs(), _LONGEST_QUOTATION):
            if later._line_breaks > 1:
                break
            for mark in reversed(earlier._marks):
                if mark.opens and mark.strokes not in closed:
                    return mark.strokes
                closed.add(mark.strokes)
            if 2 in closed:
                break
        return 0

    @cached_property
    def _gap(self) -> str:
        """Return the white space and markup between the previous sentence's words and these."""
        if self.previous is None:
            return ""
        last, first = self.previous.sentence[-1].i, self.sentence[0].i
        return self.sentence.doc[last + 1 : first].text if last + 1 < first else ""

    @cached_property
    def _line_breaks(self) -> int:
        """Return 0 for a sentence within a line, 1 on a new line, and 2 in a new paragraph."""
        return 2 if "</" in self._gap else min(self._gap.count("\n"), 2)

    def _earlier_pairs(self) -> Iterator[tuple["Reading", "Reading"]]:
        """Yield this sentence and each earlier one, together with the sentence before it."""
        reading = self
        while previous := reading.previous:
            yield reading, previous
            reading = previous

    def _neighbour(self, indices: range) -> "Reading | None":
        """Return the first other sentence at these tokens, if the pipeline has analysed it."""
        doc = self.sentence.doc
        for at in indices:
            for sentence in marked_sentences(doc[at : at + 1]):
                if sentence.start_char != self.sentence.start_char:
                    is_analysed = sentence.stored_tree and sentence.stored_frames is not None
                    return Reading(sentence) if is_analysed else None
        return None
