"""These rules find the words of a sentence that stand between quotation marks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...structures.trees import Extent
from ..segmentation import DocSentence

_OPENING = {"“": 2, "``": 2, "„": 2, "«": 2, "‘": 1, "`": 1}
_CLOSING = {"”": 2, "''": 2, "»": 2, "’": 1}
_STRAIGHT = {'"': 2, "'": 1}
_STROKES = _OPENING | _CLOSING | _STRAIGHT


class Mark(NamedTuple):
    """A quotation mark has a position, one or two strokes, and opens or closes."""

    at: int
    strokes: int
    opens: bool


def marks_in(sentence: DocSentence) -> Iterator[Mark]:
    """Yield the quotation marks of a sentence."""
    if _STROKES.keys().isdisjoint(sentence.words):
        return
    for at, word in enumerate(sentence.words):
        strokes = _STROKES.get(word)
        if strokes is None:
            continue
        tag = sentence.tree.tags[at]
        if strokes == 1 and tag not in ("``", "''"):
            continue  # an apostrophe
        # Spacing tells a straight mark's direction more surely than its tag does.
        after_word = at > 0 and sentence.ends[at - 1] == sentence.starts[at]
        before_word = at + 1 < len(sentence) and sentence.ends[at] == sentence.starts[at + 1]
        leans = before_word if after_word != before_word else tag == "``"
        yield Mark(at, strokes, leans if word in _STRAIGHT else word in _OPENING)


def quoted_words(marks: Sequence[Mark], open_strokes: int, length: int) -> tuple[Extent, ...]:
    """Return the outermost quotations, given the strokes of one that is open at the start."""
    found, start = [], 0
    for mark in marks:
        if mark.opens and not open_strokes:
            open_strokes, start = mark.strokes, mark.at + 1
        elif not mark.opens and mark.strokes == open_strokes:
            found.append((start, mark.at))
            open_strokes = 0
    return (*found, (start, length)) if open_strokes else tuple(found)
