"""Shifts the network's scores where the conventions of written English settle a boundary."""

import re
from collections.abc import Iterable
from itertools import takewhile
from math import inf

from spacy.lang.en.stop_words import STOP_WORDS

from .features import NEXT_LABEL, is_stop
from .paragraphs import BREAKS, NONE, SPACE, Paragraph
from .rules import LEADING_ABBREVIATIONS, STOPS

# These are added to the log-odds. Between two words with no mark, a needless cut spoils good prose.
IN_PROSE, _AFTER_MARK, _LIKELY, _VERY_LIKELY = -0.7, 0.6, 2.0, 5.0
_LEADING_MARKS = frozenset({":", "--", "—"})
_CLOSING_MARKS = frozenset("?!\"”'’]")
_QUOTED_STOPS = frozenset({'?"', '!"', "?”", "!”"})
# These words are seldom names, so their capital shows that they open a sentence.
_OPENERS = frozenset(word.title() for word in STOP_WORDS) - {"I"}
_SURE_OPENERS = frozenset(
    "The This That These Those There He She It We You They His Her Its Our My Your Their But And "
    "If When What Why How However Then Both".split()
)
_TIMES = frozenset({"a.m.", "p.m."})
_PART_OF_TIME = re.compile(
    r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
    r"(?:\w*day|\w*ber|\w*uary|ch|il|e|y|ust|t|s)?\b"
    r"|Eastern|Central|Mountain|Pacific|.* (?:[Tt]ime|Day|Eve)\b"
)
# Other scripts' full stops end no abbreviations.
_SURE_STOPS = frozenset(STOPS) - frozenset(".?!…？！．․")
_LONGEST_ITEM = 40
BULLETS = frozenset("•◦▪‣⁃●")
_LABEL = re.compile(rf"([{''.join(BULLETS)}]? ?\(?)(\d\d?|[a-hA-HQ]|[ivIV]{{1,3}})(\.\)|\.|\)) ")
# A number after one of these is a part of the sentence, and no label.
_BEFORE_NUMBER = STOP_WORDS - {"it", "them", "up", "out", "off"}
_BEFORE_NUMBER |= set(", ; step page item level section chapter figure table".split())


def apply_conventions(paragraph: Paragraph, scores: list[float], after_marks: list[int]) -> None:
    """Adjust the log-odds that each word opens a sentence, for abbreviations, dots and lists.

    `after_marks` are the positions of the words that follow punctuation.
    """
    words = paragraph.words
    for at in after_marks:
        scores[at] += _shift_after_mark(paragraph, at)
    for at in after_marks:
        if words[at - 1] == "." == words[at] and (at < 2 or words[at - 2] != "."):
            _weigh_spaced_dots(paragraph, scores, at - 1)
    starts = [0, *(at for at in after_marks if scores[at] > 0)]
    for start in starts:
        if start + 2 < len(words) and scores[start + 1] > 0 and _is_full_name(paragraph, start):
            scores[start + 1] = -inf
    _weigh_lists(paragraph, scores, starts)
    if words[0] in BULLETS:
        scores[:] = [inf if word == words[0] else s for word, s in zip(words, scores, strict=True)]


def _is_full_name(paragraph: Paragraph, start: int) -> bool:
    """Tell whether a name such as "Marie Curie" stands here. The network may see a signature."""
    first, second, following = paragraph.words[start : start + 3]
    is_pair = first.istitle() and second.istitle() and paragraph.gaps[start + 1] == SPACE
    return is_pair and second not in _OPENERS and second != "I" and following != ":"


def _shift_after_mark(paragraph: Paragraph, at: int) -> float:
    """Return what to add to the log-odds of a word that follows punctuation."""
    words, gaps, _ = paragraph
    mark, word = words[at - 1], words[at]
    if mark in _SURE_STOPS and word[0].isalnum():
        return inf
    if gaps[at] == NONE:
        return _shift_without_space(paragraph, at)
    if mark in _CLOSING_MARKS and word in _OPENERS:
        return _LIKELY
    if gaps[at] == SPACE:
        if mark[-1] == ".":
            return _shift_after_stop(words, at)
        if at > 1 and word.islower() and words[at - 2] + mark in _QUOTED_STOPS:
            return -inf
    return IN_PROSE if mark in _LEADING_MARKS and gaps[at] not in BREAKS else _AFTER_MARK


def _shift_without_space(paragraph: Paragraph, at: int) -> float:
    """Favour a start in "ended.We" and "great!Buy", but not in "System.Out" or "Yahoo!Mail"."""
    words, gaps, _ = paragraph
    earlier, mark, word = words[at - 2] if at > 1 else "", words[at - 1], words[at]
    is_sure = mark in ("?", "!") or (earlier in (".", "?", "!") and gaps[at - 1] == NONE)
    if is_sure and (word in _OPENERS or word == "I"):
        return inf
    if mark[-1] not in ".?!" or mark.endswith("..") or not word.istitle():
        return _AFTER_MARK
    if word in _SURE_OPENERS or word == "I":
        return _VERY_LIKELY
    if len(mark) > 1 or earlier.istitle():
        return _AFTER_MARK
    return _LIKELY if mark == "." else _VERY_LIKELY


def _shift_after_stop(words: list[str], at: int) -> float:
    """Weigh a word that follows a space and a full stop, which may belong to an abbreviation."""
    earlier, mark, word = words[at - 2] if at > 1 else "", words[at - 1], words[at]
    if (word.islower() and mark[0].isupper()) or (earlier in ("°", "º") and word[0].isdigit()):
        return -inf
    is_initial = len(mark) == 2 and mark[0].isupper()
    if is_initial and earlier.istitle() and word[0].isupper() and word not in _OPENERS:
        return -_VERY_LIKELY
    stem = earlier if mark == "." else mark[:-1]
    if at < 3 or mark.endswith("..") or (stem.lower() in LEADING_ABBREVIATIONS and not is_initial):
        return _AFTER_MARK
    if mark == ".":
        # The stop after an acronym, as in "mRNA." or "type II.", abbreviates nothing.
        is_acronym = earlier[1:].isupper() and earlier[-2:].isalpha()
        is_opener = word in _SURE_OPENERS or (word == "I" and len(earlier) > 4)
        return _LIKELY if is_opener or (is_acronym and word.istitle()) else _AFTER_MARK
    if word in _SURE_OPENERS or (word in _OPENERS and len(mark) > 2 and mark.islower()):
        return _VERY_LIKELY
    if mark.lower() in _TIMES and word.istitle() and word != "I":
        # A sentence goes on after a time that opens it: "At 6 a.m. Ann left."
        opens = at < 5 or any(map(is_stop, words[at - 5 : at - 1]))
        is_over = not (opens or _PART_OF_TIME.match(" ".join(words[at : at + 3])))
        return _VERY_LIKELY if is_over else _AFTER_MARK
    return _AFTER_MARK


def _weigh_spaced_dots(paragraph: Paragraph, scores: list[float], first: int) -> None:
    """Read three spaced dots as an omission within a sentence, and a fourth as a full stop."""
    words, gaps, _ = paragraph
    end = first + len(list(takewhile(".".__eq__, words[first : first + 5])))
    if end - first not in (3, 4) or end == len(words) or gaps[end] in BREAKS:
        return
    scores[first + 1 : end] = [-inf] * (end - first - 1)
    if end - first == 4 and words[end][0].isupper():
        scores[end] = -inf
        scores[first + 1 if gaps[first] == NONE else end] = inf
    elif words[end] not in _OPENERS and words[end][0].isalnum():
        scores[end] = -inf


def _weigh_lists(paragraph: Paragraph, scores: list[float], starts: Iterable[int]) -> None:
    """Keep a label such as "1.)" with its item, and start a sentence at the next in its series."""
    words, gaps, _ = paragraph
    reached = 0
    for start in starts:
        label = _label_at(paragraph, start) if start >= reached else None
        while label:
            (bullet, name, closing), item = label
            scores[start + 1 : item + 1] = [-inf] * (item - start)
            reached, label = item + 1, None
            following = (bullet, NEXT_LABEL.get(name), closing)
            for start in range(reached, min(item + _LONGEST_ITEM, len(words))):
                if gaps[start] in BREAKS:
                    break
                if (found := _label_at(paragraph, start)) and found[0] == following:
                    if words[found[1]][0].isupper() and words[start - 1] not in _BEFORE_NUMBER:
                        scores[start], label = inf, found
                    break


def _label_at(paragraph: Paragraph, start: int) -> tuple[tuple[str, ...], int] | None:
    """Return the bullet, name and closing mark of a label here, and where its item starts."""
    words, gaps, _ = paragraph
    if len(words[start]) > 4 or (start and gaps[start] == NONE):
        return None
    text = ""
    for at in range(start + 1, min(start + 5, len(words))):
        text += words[at - 1] + " " * (gaps[at] != NONE)
        if found := _LABEL.fullmatch(text):
            return None if gaps[at] in BREAKS else (tuple(map(str.lower, found.groups())), at)
    return None
