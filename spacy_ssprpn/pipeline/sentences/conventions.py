"""Shifts the network's scores where the conventions of written English settle a boundary."""

import re
from collections.abc import Iterable
from itertools import takewhile
from math import inf

from spacy.lang.en.stop_words import STOP_WORDS

from .features import NEXT_LABEL
from .paragraphs import BREAKS, NONE, SPACE, Paragraph
from .rules import LEADING_ABBREVIATIONS, STOPS

# Shifts of the log-odds. Between two words with no mark, a needless cut spoils good prose.
IN_PROSE, _AFTER_MARK, _MIDDLE_INITIAL = -0.7, 0.6, -5.0
_LEADING_MARKS = frozenset({":", "--", "—"})
_QUOTED_STOPS = frozenset({'?"', '!"', "?”", "!”"})
# "The" or "She" after these is no name, so its capital opens a sentence.
_CLOSING_MARKS, _TELLING_CAPITAL = frozenset("?!\"”'’]"), 2.0
_OPENERS = frozenset(word.title() for word in STOP_WORDS) - {"I"}
# Other scripts' full stops end no abbreviations.
_SURE_STOPS = frozenset(STOPS) - frozenset(".?!…？！．․")
_LONGEST_ITEM = 40
_BULLETS = "•◦▪‣⁃●"
_LABEL = re.compile(rf"([{_BULLETS}]? ?\(?)(\d\d?|[a-hA-H]|[ivIV]{{1,3}})(\.\)|\.|\)) ")
# A number after one of these is a part of the sentence, and no label.
_BEFORE_NUMBER = STOP_WORDS | set(", ; step page item level section chapter figure table".split())


def apply_conventions(paragraph: Paragraph, scores: list[float], after_marks: list[int]) -> None:
    """Change the scores in place. `after_marks` are the positions that follow punctuation."""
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


def _is_full_name(paragraph: Paragraph, start: int) -> bool:
    """Tell whether a name such as "Marie Curie" stands here. The network may see a signature."""
    first, second, following = paragraph.words[start : start + 3]
    is_pair = first.istitle() and second.istitle() and paragraph.gaps[start + 1] == SPACE
    return is_pair and second not in _OPENERS and second != "I" and following != ":"


def _shift_after_mark(paragraph: Paragraph, at: int) -> float:
    words, gaps, _ = paragraph
    earlier, mark, word = words[at - 2] if at > 1 else "", words[at - 1], words[at]
    if mark in _SURE_STOPS and word[0].isalnum():
        return inf
    if gaps[at] == NONE:
        is_stop = mark in ("?", "!") or (earlier in (".", "?", "!") and gaps[at - 1] == NONE)
        return inf if is_stop and (word in _OPENERS or word == "I") else _AFTER_MARK
    if mark in _CLOSING_MARKS and word in _OPENERS:
        return _TELLING_CAPITAL
    if gaps[at] == SPACE:
        is_abbreviation = mark[-1] == "." and mark[0].isupper()
        if word.islower() and (is_abbreviation or earlier + mark in _QUOTED_STOPS):
            return -inf
        if earlier + mark in ("°.", "º.") and word[0].isdigit():
            return -inf
        is_initial = is_abbreviation and len(mark) == 2 and earlier.istitle()
        if is_initial and word[0].isupper() and word not in _OPENERS:
            return _MIDDLE_INITIAL
        # The stop after an acronym, as in "mRNA." or "type II.", abbreviates nothing.
        is_acronym = mark == "." and at > 2 and earlier[1:].isupper() and earlier[-2:].isalpha()
        if is_acronym and word.istitle() and earlier.lower() not in LEADING_ABBREVIATIONS:
            return _TELLING_CAPITAL
        is_short_form = mark[-1] == "." and len(mark) > 2 and mark.islower()
        if is_short_form and word in _OPENERS and mark[:-1] not in LEADING_ABBREVIATIONS:
            return 2 * _TELLING_CAPITAL
    return IN_PROSE if mark in _LEADING_MARKS and gaps[at] not in BREAKS else _AFTER_MARK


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
            return None if gaps[at] in BREAKS else (found.groups(), at)
    return None
