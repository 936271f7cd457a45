"""Computes the boundary model's features of a word: spelling, nearest stops and line breaks.

Stored models name these features, so a change of their meaning needs a new format version.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, pairwise
from typing import NamedTuple

from ...structures.words import without_soft_hyphens
from .paragraphs import BREAKS, NONE, TAB, WIDE
from .rules import STOPS

# Every script's full stop reads as the ideographic one, which needs no space after it.
_PLAIN = str.maketrans(
    dict.fromkeys(set(STOPS) - set(".?!…"), "。")
    | dict.fromkeys("’‘`", "'")
    | dict.fromkeys("•◦▪‣●○■□►▶→·✓✔➤", "•")
    | {"？": "?", "؟": "?", "！": "!", "«": "“", "»": "”", "「": "“", "」": "”", "、": ","}
    | dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹", "†")
    | dict.fromkeys("\u200b\ufeff")
)
_STOP_AND_CITATION = re.compile(r"""[.?!]["”)]?[\[†*]|[a-z]{2}\.\d[\d,]*$""")
_DIGIT = re.compile(r"\d")
_RUNS = re.compile(r"(.)\1+")
_REPEATS = re.compile(r"(.)\1{2,}")
_LONGEST_WORD = 24
_LONGEST_ASIDE = 60
_NEAR_LINES = 3
_CLOSERS = {"(": ")", "[": "]", "“": "”", '"': '"'}
_PAIRED = {*_CLOSERS, *_CLOSERS.values()}
NEXT_LABEL = {
    label: following
    for series in (map(str, range(1, 30)), "abcdefgh", ("i", "ii", "iii", "iv", "v", "vi", "vii"))
    for label, following in pairwise(series)
}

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
    case: str  # "X" or "x" by the first character, and empty if that is no letter
    is_stop: bool
    features: tuple[str, ...]


def spelling(word: str) -> Spelling:
    plain = _plain(word)
    # spaCy leaves "fell.[3" in one piece. All such pieces read alike.
    if not plain.isalnum() and (cited := _STOP_AND_CITATION.search(plain)):
        plain = "cited.[1" if "[" in cited[0] and plain[-1] != "]" else "cited.1"
    shape = _REPEATS.sub(r"\1\1", "".join(map(_character_class, plain)))
    lower = _DIGIT.sub("0", plain.lower()) if len(plain) > 1 else plain.lower()
    features = (
        f"word {lower.rstrip('.') or lower}",
        f"shape {shape}",
        f"ending {lower[-3:]}",
        f"opens {shape[:2]}",
        f"closes {shape[-3:]}",
        f"length {min(len(plain), 8)}",
    )
    return Spelling(plain, shape, shape[0] if shape[0] in "Xx" else "", is_stop(word), features)


def is_stop(word: str) -> bool:
    if word.isalnum():
        return False
    plain = _plain(word)
    return plain[-1] in ".?!。" or bool(_STOP_AND_CITATION.search(plain))


def _plain(word: str) -> str:
    if len(word) > _LONGEST_WORD:
        word = word[: _LONGEST_WORD // 2] + word[-_LONGEST_WORD // 2 :]
    if not word.isascii() or "`" in word:
        word = unicodedata.normalize("NFKC", without_soft_hyphens(word).translate(_PLAIN))
    return word.replace("''", '"') or " "


@lru_cache(maxsize=1024)
def _character_class(character: str) -> str:
    if character.isalpha():
        return "X" if character.isupper() else "x"
    if character.isdigit():
        return "d"
    return "☺" if unicodedata.category(character) == "So" else character


def context_features(gaps: list[str], words: Sequence[Spelling]) -> list[list[str]]:
    """Return columns of features, one a word, that tell what lies beyond the network's window."""
    plain, _, cases, stops, _ = zip(*words, strict=True)
    ends = list(compress(range(1, len(words)), stops))
    return [
        gaps,
        *_stretches(cases, ends, stops[-1]),
        _enclosures(plain, ends),
        *_line_breaks(gaps, words),
    ]


def _stretches(cases: Sequence[str], ends: list[int], ends_in_stop: bool) -> list[list[str]]:
    """Describe each word's position between two sentence-final marks, and the capitals there.

    Capitals tell headlines and chat from edited prose.
    """
    since: list[str] = []
    until: list[str] = []
    edges: list[str] = []
    capitals: list[str] = []
    before = ""
    for start, end in pairwise([0, *ends, len(cases)]):
        near, far = min(end - start, _FAR), max(end - start - _FAR, 0)
        since += _SINCE[:near] + _SINCE[-1:] * far
        until += _UNTIL[-1:] * far + _UNTIL[near - 1 :: -1]
        letters = "".join(cases[start:end])
        edges += [f"stretch {before},{letters[:1]},{end < len(cases) or ends_in_stop}"] * (
            end - start
        )
        capitals += [_CAPITALS[-(-10 * letters.count("X") // (len(letters) or 1))]] * (end - start)
        before = letters[:1]
    return [since, until, edges, capitals]


def _enclosures(words: Sequence[str], ends: list[int]) -> list[str]:
    """Mark the words inside brackets or quotes, and those after a label of a numbered series."""
    column = [""] * len(words)
    opened: dict[str, int] = {}
    for at in compress(range(len(words)), map(_PAIRED.__contains__, words)):
        start = opened.pop(words[at], None)
        if start is not None and at - start <= _LONGEST_ASIDE:
            kind = "quoted" if words[at] in '"”' else "bracketed"
            column[start + 1 : at + 1] = [f"{kind} {at - start < 8}"] * (at - start)
        elif words[at] in _CLOSERS:
            opened[_CLOSERS[words[at]]] = at
    awaited: dict[str, int] = {}
    for at in ends:
        label = (words[at - 2] if words[at - 1] == "." else words[at - 1][:-1]).lower()
        earlier = awaited.pop(label, None)
        if earlier:
            column[earlier] = column[at] = "in series"
        if label in NEXT_LABEL and (earlier or label in ("1", "a", "i")):
            awaited[NEXT_LABEL[label]] = at
    return column


class _Line(NamedTuple):
    length: int
    first_length: int
    opening: str
    style: str
    ends_in_stop: bool


def _line(gaps: list[str], words: Sequence[Spelling]) -> _Line:
    first = next((at for at in range(1, len(words)) if gaps[at] != NONE), len(words))
    shapes = [word.shape for word in words]
    opening = _RUNS.sub(r"\1", "".join(shapes[:first]))
    cells = TAB in gaps or gaps.count(WIDE) > 1 or "|" in shapes
    lettered = "".join([word.case for word in words])
    titled = 3 * lettered.count("X") > 2 * len(lettered)
    return _Line(
        sum(len(word.plain) for word in words) + sum(gap != NONE for gap in gaps[1:]),
        sum(len(word.plain) for word in words[:first]),
        opening if len(opening) <= 4 else opening[0] + "…" + opening[-1],
        f"{cells:d}{titled:d}{':' in shapes[:4]:d}",
        any(word.is_stop for word in words[-2:]),
    )


def _line_breaks(gaps: list[str], words: Sequence[Spelling]) -> list[list[str]]:
    """Describe each line break by the signs of a wrapped line and those of a list."""
    starts = list(compress(range(len(gaps)), map(BREAKS.__contains__, gaps)))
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
