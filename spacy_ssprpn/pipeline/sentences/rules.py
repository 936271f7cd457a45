"""Finds sentence starts in any language from punctuation, letter case and blank lines."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Token

STOPS = "".join(Sentencizer.default_punct_chars) + "…\N{GREEK QUESTION MARK}"
_STOP_SET = frozenset(STOPS)
_QUOTES = frozenset({*"\"'“”‘’«»‹›", "''"})
_CONTINUATIONS = frozenset(",;:、，；：،")
_BULLETS = frozenset("*•◦▪‣")
_BLANK_LINE = re.compile(r"\n\s*\n|\r[^\S\n]*\r(?!\n)|[\f\u2029]")
# Abbreviations that always have something after them.
_TITLES = ("mr", "mrs", "ms", "dr", "drs", "prof", "capt", "lt", "sgt", "col", "gen", "sen", "rev")
LEADING_ABBREVIATIONS = frozenset(
    {*_TITLES, "st", "mt", "v", "vs", "cf", "e.g", "i.e", "p.s", "approx"}
)
_BEFORE_NUMBER = frozenset({"no", "nos", "fig", "figs", "vol", "pp", "art", "sec", "ext", "tel"})


def guess_starts(doc: Doc) -> Iterator[int]:
    """Yield the indices of the tokens that open a sentence, respecting any `is_sent_start`."""
    sentence: list[Token] = []
    stop = None  # position in `sentence` of a stop that only closing marks have followed
    open_quotes: set[str] = set()
    gap = ""
    for token in doc:
        text = token.text
        if text.isspace():
            gap += text
            if token.is_sent_start:
                sentence, stop = [], None
            continue
        new_block = bool(gap) and _opens_block(gap, text)
        if new_block:
            open_quotes.clear()
        closes = stop is not None and _closes(token, open_quotes)
        starts = token.is_sent_start
        if starts is None and sentence:
            follows_stop = stop is not None and not closes and text[0] not in _STOP_SET
            starts = new_block or (follows_stop and _ends_sentence(sentence, stop or 0, token))
        if starts:
            yield token.i
            sentence, stop = [], None
        if text[-1] in _STOP_SET:
            stop = len(sentence)
        elif not closes:
            stop = None
        if text == '"':
            open_quotes ^= {text}
        sentence.append(token)
        gap = ""


def _opens_block(gap: str, text: str) -> bool:
    return bool(_BLANK_LINE.search(gap)) or ("\n" in gap and text in _BULLETS)


def _closes(token: Token, open_quotes: set[str]) -> bool:
    """Tell whether a mark closes a quotation or bracket.

    Languages use the same quotes in opposite ways, so spacing counts for more than shape.
    """
    text = token.text
    if text in _QUOTES:
        touches_left, touches_right = _touches_next(token.nbor(-1)), _touches_next(token)
        if touches_left != touches_right:
            return touches_left
        if text in ('"', "'", "''"):
            return text != '"' or text in open_quotes
    return all(unicodedata.category(character) in ("Pe", "Pf") for character in text)


def _touches_next(token: Token) -> bool:
    if token.whitespace_ or token.i + 1 == len(token.doc):
        return False
    return not (token.text.isspace() or token.nbor().text.isspace())


def _ends_sentence(sentence: Sequence[Token], stop: int, following: Token) -> bool:
    mark, first = sentence[stop].text, following.text[0]
    if first in _CONTINUATIONS:
        return False
    closed = stop < len(sentence) - 1
    if mark.endswith(("..", "…")):
        return first.isupper() and following.text != "I"
    if mark[-1] != ".":
        return not (closed and first.islower())
    if mark != ".":
        stem = mark[:-1]
        return (
            stem.lower() not in LEADING_ABBREVIATIONS and following.is_title and following.is_stop
        )
    before = sentence[stop - 1].text if stop else ""
    if stop == 1 and before.isdigit():
        return False
    if before.lower() in LEADING_ABBREVIATIONS or (
        before.lower() in _BEFORE_NUMBER and first.isdigit()
    ):
        return False
    return not (first.islower() and (closed or _touches_next(sentence[-1])))
