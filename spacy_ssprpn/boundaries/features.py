"""What the boundary model is told about each word: its spelling, its stretch and its line.

Stored models name these features, so a change of their meaning needs a new format version.
"""

import re
import unicodedata
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from .paragraphs import BREAKS, NONE, TAB, WIDE, Paragraph
from .rules import STOPS
from .tokeniser import without_soft_hyphens

# Every script's full stop reads as the ideographic one, which needs no space after it.
_PLAIN = str.maketrans(
    dict.fromkeys(set(STOPS) - set(".?!…"), "。")
    | dict.fromkeys("’‘`", "'")
    | dict.fromkeys("•◦▪‣●○■□►▶→·✓✔➤", "•")
    | {"？": "?", "؟": "?", "！": "!", "«": "“", "»": "”", "「": "“", "」": "”", "、": ","}
    | dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹", "†")
    | dict.fromkeys("\u200b\ufeff")
)
_STOP_AT_END = re.compile(r"[.?!。]$|\.[\[†]")
_REPEATS = re.compile(r"(.)\1{2,}")
_LONGEST_WORD = 24
_LONGEST_ASIDE = 60
_NEAR_WORDS = 12
_NEAR_LINES = 3
_CLOSERS = {"(": ")", "[": "]", "“": "”", '"': '"'}

_STEPS = (1, 2, 3, 4, 5, 7, 9, 12, 16, 22, 30, 45, 70)
_FAR = _STEPS[-1]
_SINCE, _UNTIL = (
    [f"{name} {bisect_right(_STEPS, distance)}" for distance in range(_FAR + 1)]
    for name in ("since", "until")
)
_CAPITALS = [f"capitals {bisect_right((1, 2, 4, 6, 8, 10), tenths)}" for tenths in range(11)]
_LINE_LENGTHS = (6, 12, 20, 30, 40, 50, 60, 70, 82, 100, 130)
_LINE_FEATURES = 10


class Spelling(NamedTuple):
    plain: str
    shape: str
    is_stop: bool
    features: tuple[str, ...]


@lru_cache(maxsize=50_000)
def _spelling(word: str) -> Spelling:
    plain = (
        unicodedata.normalize("NFKC", without_soft_hyphens(word).translate(_PLAIN)).replace(
            "''", '"'
        )
        or " "
    )
    shape = _REPEATS.sub(r"\1\1", "".join(map(_character_class, plain)))
    lower = re.sub(r"\d", "0", plain.lower()) if len(plain) > 1 else plain.lower()
    features = (
        f"word {lower.rstrip('.') or lower}",
        f"shape {shape}",
        f"ending {lower[-3:]}",
        f"opens {shape[:2]}",
        f"closes {shape[-3:]}",
        f"length {min(len(plain), 8)}",
    )
    return Spelling(plain, shape, bool(_STOP_AT_END.search(plain)), features)


def spelling(word: str) -> Spelling:
    half = _LONGEST_WORD // 2
    return _spelling(word if len(word) <= _LONGEST_WORD else word[:half] + word[-half:])


def _character_class(character: str) -> str:
    if character.isalpha():
        return "X" if character.isupper() else "x"
    if character.isdigit():
        return "d"
    return "☺" if character != "•" and unicodedata.category(character) == "So" else character


def context_features(paragraph: Paragraph, words: list[Spelling]) -> list[list[str]]:
    """Columns with one feature a word. They carry what lies beyond the network's window."""
    return [
        paragraph.gaps,
        *_stretches(words),
        _capitals(words),
        _asides(words),
        *_line_breaks(paragraph.gaps, words),
    ]


def _stretches(words: list[Spelling]) -> tuple[list[str], ...]:
    """Each word's place between two stops, and how that stretch and the one before it open."""
    since: list[str] = []
    until: list[str] = []
    edges: list[str] = []
    stops = [at for at, word in enumerate(words[:-1], 1) if word.is_stop]
    before = ""
    for start, end in pairwise([0, *stops, len(words)]):
        near, far = min(end - start, _FAR), max(end - start - _FAR, 0)
        since += _SINCE[:near] + _SINCE[-1:] * far
        until += _UNTIL[-1:] * far + _UNTIL[near - 1 :: -1]
        first = next((word.shape[0] for word in words[start:end] if word.shape[0] in "Xx"), "")
        edges += [f"stretch {before},{first},{words[end - 1].is_stop}"] * (end - start)
        before = first
    return since, until, edges


def _capitals(words: list[Spelling]) -> list[str]:
    """The share of capitalised words nearby, which tells headlines and chat from edited prose."""
    capital, lettered = (
        _window_sums([word.shape[0] in classes for word in words]) for classes in ("X", "Xx")
    )
    return [
        _CAPITALS[-(-10 * part // (whole or 1))]
        for part, whole in zip(capital, lettered, strict=True)
    ]


def _window_sums(values: list[bool]) -> list[int]:
    sums = [0, *accumulate([False] * _NEAR_WORDS + values + [False] * _NEAR_WORDS)]
    return [late - early for early, late in zip(sums, sums[2 * _NEAR_WORDS + 1 :], strict=False)]


def _asides(words: list[Spelling]) -> list[str]:
    """Which words are inside brackets or quotes that close soon enough."""
    column = [""] * len(words)
    opened: dict[str, int] = {}
    for at, word in enumerate(words):
        start = opened.pop(word.plain, None)
        if start is not None and at - start <= _LONGEST_ASIDE:
            kind = "quoted" if word.plain in '"”' else "bracketed"
            column[start + 1 : at + 1] = [f"{kind} {at - start < 8}"] * (at - start)
        elif word.plain in _CLOSERS:
            opened[_CLOSERS[word.plain]] = at
    return column


class _Line(NamedTuple):
    length: int
    first_length: int
    opening: str
    style: str
    ends_in_stop: bool


def _line(gaps: list[str], words: list[Spelling]) -> _Line:
    first = next((at for at in range(1, len(words)) if gaps[at] != NONE), len(words))
    shapes = [word.shape for word in words]
    opening = re.sub(r"(.)\1+", r"\1", "".join(shapes[:first]))
    cells = TAB in gaps or gaps.count(WIDE) > 1 or "|" in shapes
    lettered = [shape[0] for shape in shapes if shape[0] in "Xx"]
    titled = 3 * lettered.count("X") > 2 * len(lettered)
    return _Line(
        sum(len(word.plain) for word in words) + sum(gap != NONE for gap in gaps[1:]),
        sum(len(word.plain) for word in words[:first]),
        opening if len(opening) <= 4 else opening[0] + "…" + opening[-1],
        f"{cells:d}{titled:d}{':' in shapes[:4]:d}",
        any(word.is_stop for word in words[-2:]),
    )


def _line_breaks(gaps: list[str], words: list[Spelling]) -> list[list[str]]:
    """For each word that opens a line, the signs of wrapping and those of a list."""
    starts = [at for at, gap in enumerate(gaps) if gap in BREAKS]
    if not starts:
        return []
    lines = [_line(gaps[a:b], words[a:b]) for a, b in pairwise([0, *starts, len(words)])]
    columns = [[""] * len(words) for _ in range(_LINE_FEATURES)]
    for number, at in enumerate(starts, 1):
        above, below = lines[number - 1], lines[number]
        near = lines[max(number - 1 - _NEAR_LINES, 0) : number + _NEAR_LINES]
        width = max(line.length for line in near)
        # A wrapped line has no room left for the next word.
        room = (width - above.length - below.first_length) / width
        full = [a.length + b.first_length >= 0.9 * width for a, b in pairwise(near)]
        upper = [line.opening[0] == "X" for line in near]
        stopped = 2 * sum(line.ends_in_stop for line in near[:-1]) // (len(near) - 1)
        features = (
            f"length above {bisect_right(_LINE_LENGTHS, above.length)}",
            f"length below {bisect_right(_LINE_LENGTHS, below.length)}",
            f"room {bisect_right((0.001, 0.08, 0.16, 0.3, 0.5), room)} {min(len(near), 4)}",
            f"full {3 * sum(full) // len(full)} {min(len(near), 4)}",
            f"opening above {above.opening}",
            f"opening below {below.opening}",
            f"alike {above.opening == below.opening} {3 * sum(upper) // len(upper)}",
            f"style above {above.style}",
            f"style below {below.style}",
            f"stops {stopped} {below.ends_in_stop} {lines[-1].ends_in_stop}",
        )
        for column, feature in zip(columns, features, strict=True):
            column[at] = feature
    return columns
