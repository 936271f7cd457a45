"""Text as the boundary model reads it: paragraphs of words, with the kind of space before each."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

NONE, SPACE, WIDE, TAB, LINE, INDENT = "none", "space", "wide", "tab", "line", "indent"
BREAKS = (LINE, INDENT)
_BLANK_LINE = "blank line"
_PAGE_BREAK = re.compile("[\f\u2029]")


class Paragraph(NamedTuple):
    """`places` are the words' indices among all the tokens, white space included."""

    words: list[str]
    gaps: list[str]
    places: list[int]


def paragraphs_of(tokens: Iterable[tuple[str, bool]]) -> Iterator[Paragraph]:
    """Each token comes as its text and whether a space follows it."""
    words, gaps, places = paragraph = Paragraph([], [], [])
    space = ""
    for place, (text, spaced) in enumerate(tokens):
        if text.isspace():
            space += text + " " * spaced
            continue
        gap = SPACE if space == " " else _gap_kind(space)
        if gap == _BLANK_LINE and words:
            yield paragraph
            words, gaps, places = paragraph = Paragraph([], [], [])
        gaps.append(gap if words else NONE)
        words.append(text)
        places.append(place)
        space = " " if spaced else ""
    if words:
        yield paragraph


@lru_cache(maxsize=256)
def _gap_kind(space: str) -> str:
    lines = f"{space}.".splitlines()
    if len(lines) > 2 or _PAGE_BREAK.search(space):
        return _BLANK_LINE
    if len(lines) == 2:
        return LINE if lines[1] == "." else INDENT
    return TAB if "\t" in space else (NONE, SPACE, WIDE)[min(len(space), 2)]
