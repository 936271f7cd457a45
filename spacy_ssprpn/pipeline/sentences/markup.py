"""Finds the markup in a text: HTML, Markdown, footnote marks and hyphens at the end of a line."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from html.entities import html5

from spacy.lang.en.stop_words import STOP_WORDS

from ...structures.lexicon.lookups import bundled_lexicon
from .edits import Edit

_BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 head header hr html legend li main nav ol option p pre "
    "section summary table tbody td tfoot th thead title tr ul".split()
)
# Any other name counts as a tag only with attributes or an end tag, unlike the <T> of List<T>.
_INLINE_TAGS = frozenset("a b br em font i img s small span strong sub sup u wbr".split())
_BLOCK_BREAK = "\n\n"
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_ATTRIBUTE = r"""\s+[\w:.@-]+(?:\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))?"""
_NOTE = (
    r"\[(?:[1-9]\d{0,2}(?: ?[,–-] ?\d{1,3})*|\^[\w-]+|(?:note|nb) \d+|[a-z]+ needed|edit"
    r"|(?<=[.,;:\]]\[)[a-z](?=\](?!\w)))\]"
)
_ADDRESS = r"""\([^\s()\[\]]*(?:\([^\s()]*\)[^\s()\[\]]*)*(?: "[^"\n]*")?\)"""
_FIRST = rf"<&*_`\[~{_SUPERSCRIPTS}‐\-"
# A text has no markup unless it, or its tokens joined by NUL, match this.
MARKUP_HINT = re.compile(rf"[{_FIRST}](?:(?<![-‐])|[ \0]*[\r\n])")
_MARKUP = re.compile(
    rf"""(?=[{_FIRST}!\]\n])(?:
      (?P<blank>\n\s*\n)
    | (?P<comment><!--(?:(?!<!--)[\s\S])*?-->|<[!?](?i:doctype|xml)[^<>]*>)
    | (?P<block><(?P<hidden>(?i:script|style))\b(?:(?!<(?P=hidden))[\s\S])*?</(?P=hidden)>
        | (?<![^\n])```[\w+-]*(?![^\r\n]))
    | (?P<raised>(?:(?<=[.,;:!?)"”])|(?<=[^\W\d]{{4}}))
        (?:<sup>\d[\d,–-]*</sup>|[{_SUPERSCRIPTS}]+))
    | (?P<tag></?(?P<name>[A-Za-z][\w:-]*)(?P<attributes>(?:{_ATTRIBUTE})*)\s*/?>)
    | (?P<reference>&(?:amp;)?(?P<character>\#\d{{1,7}};|\#[xX][\da-fA-F]{{1,6}};|\w+;))
    | (?P<code>(?<![\w`])(?P<ticks>``?)[^\s`](?:[^`\n]*[^\s`])?(?P=ticks)(?!`))
    | (?P<image>!\[[^\[\]\n]*\](?-x:{_ADDRESS}))
    | (?P<note>(?-x:(?:\[{_NOTE}\]|{_NOTE}(?=\(\#))(?:{_ADDRESS})?|{_NOTE}(?!\(http)))
    | (?P<link_start>(?<![^\W_])\[)
    | (?P<link_end>\](?-x:{_ADDRESS}|\[[\w -]*\])?)
    | (?P<emphasis>\*+|_+|~~)
    | (?P<hyphen>(?<=[^\W_])[-‐][ \t]*(?:\r\n?|\n)[ \t]*(?=\w))
    )""",
    re.VERBOSE,
)
_END_TAG = re.compile(r"</([\w:-]+)")
_LAST_WORD, _WORD = re.compile(r"\w*\Z"), re.compile(r"\w+")
_LONGEST_WORD = 40
_VARIABLE = re.compile(r"(?<![\w'’])[^\W\daAiI]\Z")
# After these, "[7]" stands for the cited work, and so is a part of the sentence.
_CITING = re.compile(
    r"(?i)(?:\(|\b(?:see|in|by|of|from|to|and|with|than|cf\.|e\.g\.,?|refs?\.?|references?) )\Z"
)


def find_markup(text: str) -> list[Edit]:
    """Return the edits, in order, that leave the text as a reader of the rendered page sees it."""
    return sorted(_Scanner(text).edits()) if MARKUP_HINT.search(text) else []


class _Scanner:
    """Walks through one text, and remembers the Markdown marks that wait for their partner."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._closed_tags = set(_END_TAG.findall(text))
        self._waiting: dict[str, list[int]] = defaultdict(list)

    def edits(self) -> Iterator[Edit]:
        done = 0
        for found in _MARKUP.finditer(self._text):
            start, end = found.span()
            match found.lastgroup:
                case "blank":
                    self._waiting.clear()
                case "comment" | "raised" | "image":
                    yield start, end, ""
                case "block":
                    yield start, end, _BLOCK_BREAK
                case "tag":
                    yield from self._tag(found)
                case "reference":
                    yield from _reference(found)
                case "code":
                    ticks = len(found["ticks"])
                    yield from ((start, start + ticks, ""), (end - ticks, end, ""))
                case "note":
                    yield from self._note(start, end, done)
                case "link_start":
                    self._waiting["["].append(start)
                case "link_end" if self._waiting["["]:
                    opening = self._waiting["["].pop()
                    if end - start > 1:
                        yield from ((opening, opening + 1, ""), (start, end, ""))
                case "emphasis":
                    yield from self._emphasis(start, end)
                case "hyphen":
                    yield from self._hyphen(start, end)
            done = end

    def _tag(self, found: re.Match[str]) -> Iterator[Edit]:
        name, attributes = found["name"].lower(), found["attributes"]
        is_closed = found["name"] in self._closed_tags
        if attributes and "=" not in attributes and not is_closed:
            return  # as in "a<b and c>d"
        if name in _BLOCK_TAGS:
            yield *found.span(), _BLOCK_BREAK
        elif name in _INLINE_TAGS or attributes or is_closed or found[0].endswith("/>"):
            yield *found.span(), "\n" if name == "br" else ""

    def _note(self, start: int, end: int, done: int) -> Iterator[Edit]:
        """Drop a footnote mark, but not an index such as x[1] or the label that opens a line."""
        before = self._text[max(start - _LONGEST_WORD, 0) : start]
        if before.rstrip(" \t")[-1:] in "\r\n" or _CITING.search(before):
            return
        if before[-1] == " ":
            is_glued_on = self._text[end : end + 1].isalnum()
            yield (start if is_glued_on else max(start - 1, done)), end, ""
        elif not _VARIABLE.search(before):
            yield start, end, ""

    def _emphasis(self, start: int, end: int) -> Iterator[Edit]:
        """Pair marks as CommonMark does, except that none opens inside a word, as in 2*3*4."""
        mark, before, after = (
            self._text[start],
            self._text[start - 1 : start],
            self._text[end : end + 1],
        )
        waiting = self._waiting[mark]
        if waiting and before.strip() and not (mark == "_" and after.isalnum()):
            for at in range(start, min(end, start + len(waiting))):
                opening = waiting.pop()
                yield from ((opening, opening + 1, ""), (at, at + 1, ""))
        elif after.strip() and after not in ".,;:)]" and not before.isalnum():
            waiting += range(start, end)

    def _hyphen(self, start: int, end: int) -> Iterator[Edit]:
        """Join the two halves of a word. A compound, such as "well-known", keeps its hyphen."""
        (left, *_) = _LAST_WORD.findall(self._text, max(start - _LONGEST_WORD, 0), start)
        (right, *_) = _WORD.findall(self._text, end, end + _LONGEST_WORD)
        whole = left + right
        if whole.isalpha() and _is_known(whole):
            yield start, end, ""
        elif right not in ("and", "or", "to"):  # as in "pre- and post-war"
            is_compound = _is_known(left) and _is_known(right)
            is_cut = whole.isalpha() and left[-1].isupper() >= right[0].isupper()
            yield start + (is_compound or not is_cut), end, ""


def _reference(found: re.Match[str]) -> Iterator[Edit]:
    """Resolve a character reference, also one that was escaped twice, such as "&amp;#39;"."""
    name = found["character"]
    character = html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, "")
    if len(character) == 1:
        yield *found.span(), character
    elif found[0].startswith("&amp;"):
        yield found.start(), found.start("character"), "&"


def _is_known(word: str) -> bool:
    lemmas = (bundled_lexicon().lemmatise(word, part) for part in "vnar")
    return word.lower() in STOP_WORDS or any(lemmas)
