"""Text as the boundary model reads it: paragraphs of words, with the kind of space before each."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

NONE, SPACE, WIDE, TAB, LINE, INDENT = "none", "space", "wide", "tab", "line", "indent"
BREAKS = (LINE, INDENT)
_BLANK_LINE = "blank line"
_PAGE_BREAK = re.compile("[\f\u2029]")


@dataclass
class Paragraph:
    """`places` are the words' indices among all the tokens, white space included."""

    words: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    places: list[int] = field(default_factory=list)


def paragraphs_of(tokens: Iterable[tuple[str, bool]]) -> Iterator[Paragraph]:
    """Each token comes as its text and whether a space follows it."""
    paragraph, space = Paragraph(), ""
    for place, (text, spaced) in enumerate(tokens):
        if text.isspace():
            space += text + " " * spaced
            continue
        gap = _gap_kind(space)
        if gap == _BLANK_LINE and paragraph.words:
            yield paragraph
            paragraph = Paragraph()
        paragraph.gaps.append(gap if paragraph.words else NONE)
        paragraph.words.append(text)
        paragraph.places.append(place)
        space = " " if spaced else ""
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
