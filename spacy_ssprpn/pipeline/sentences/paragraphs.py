"""Groups tokens into paragraphs of words, and tells the kind of space before each word."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

NONE, SPACE, WIDE, TAB, LINE, INDENT = "none", "space", "wide", "tab", "line", "indent"
BREAKS = (LINE, INDENT)
_BLANK_LINE = "blank line"
_PAGE_BREAK = re.compile("[\f\u2029]")


class Paragraph(NamedTuple):
    """Holds a paragraph's words, the gap before each, and their indices among all the tokens."""

    words: list[str]
    gaps: list[str]
    places: list[int]


def paragraphs_of(texts: Sequence[str], spaces: Sequence[int]) -> Iterator[Paragraph]:
    """Group tokens into paragraphs. `spaces` has a 1 for each token that a space follows."""
    paragraph, space, start = Paragraph([], [], []), "", 0
    for end in (*compress(range(len(texts)), map(str.isspace, texts)), len(texts)):
        if start < end:
            gap = _gap_kind(space)
            if gap == _BLANK_LINE and paragraph.words:
                yield paragraph
                paragraph = Paragraph([], [], [])
            words, gaps, places = paragraph
            gaps.append(gap if words else NONE)
            gaps += map((NONE, SPACE).__getitem__, spaces[start : end - 1])
            words += texts[start:end]
            places += range(start, end)
            space = " " * spaces[end - 1]
        if end < len(texts):
            space += texts[end] + " " * spaces[end]
        start = end + 1
    if paragraph.words:
        yield paragraph


@lru_cache(maxsize=256)
def _gap_kind(space: str) -> str:
    lines = f"{space}.".splitlines()
    if len(lines) > 2 or _PAGE_BREAK.search(space):
        return _BLANK_LINE
    if len(lines) == 2:
        return LINE if lines[1] == "." else INDENT
    return TAB if "\t" in space else (NONE, SPACE, WIDE)[min(len(space), 2)]
