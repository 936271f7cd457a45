"""These rules find the words of a sentence that stand between quotation marks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...structures.trees import Extent
from ..sentences import DocSentence

_OPENING = {"“": 2, "``": 2, "„": 2, "«": 2, "‘": 1, "`": 1}
_CLOSING = {"”": 2, "''": 2, "»": 2, "’": 1}
_STRAIGHT = {'"': 2, "'": 1}
_STROKES = _OPENING | _CLOSING | _STRAIGHT
# A mark that touches one of these may still open a quotation.
_BEFORE_MARK = frozenset({":", "(", "[", "—", "–", "--", *_OPENING})


class Mark(NamedTuple):
    """Describes a quotation mark. `strokes` is 1 for a single mark and 2 for a double one."""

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
        # Spacing tells the direction best, since “ opens in English and closes in German.
        words, starts, ends = sentence.words, sentence.starts, sentence.ends
        after_word = at > 0 and ends[at - 1] == starts[at] and words[at - 1] not in _BEFORE_MARK
        before_word = (
            at + 1 < len(words) and ends[at] == starts[at + 1] and words[at + 1][0].isalnum()
        )
        by_shape = tag == "``" if word in _STRAIGHT else word in _OPENING
        yield Mark(at, strokes, by_shape if after_word == before_word else before_word)


def quoted_words(marks: Sequence[Mark], open_strokes: int, length: int) -> tuple[Extent, ...]:
    """Return the outermost quotations. `open_strokes` is 1 or 2 if the sentence starts in one."""
    found, start = [], 0
    for mark in marks:
        if mark.opens and not open_strokes:
            open_strokes, start = mark.strokes, mark.at + 1
        elif not mark.opens and mark.strokes == open_strokes:
            found.append((start, mark.at))
            open_strokes = 0
    return (*found, (start, length)) if open_strokes else tuple(found)
