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
    "address article aside blockquote body button caption center dd details div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html legend li main nav ol "
    "option p pre section summary table tbody td tfoot th thead title tr ul".split()
)
_KNOWN_TAGS = _BLOCK_TAGS | set("a b em font i s small span strong sub sup u".split())
_EMPTY_TAGS = frozenset({"br", "hr", "img", "wbr"})
_END_TAG = re.compile(r"</([\w:-]+)")
# Without an end tag, a name counts only where it can open something, unlike "List<B>" and
# "the <b> tag".
_OPENING_TAG = re.compile(
    r"<(?:(?<!\w<)(?<!\w <)|(?<= <)(?=\w+>[\w<])|(?=\w+>[A-Z]))(\w+)(?:>| \w+=)"
)
_BLOCK_BREAK = "\n\n"
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_ATTRIBUTE = r"""\s+[\w:.@-]+(?:\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))?"""
# Footnote marks: [7], [2-4], [^name], [citation needed], and directly after a word [a] or [when?].
_NOTE = (
    r"\[(?:[1-9]\d{0,2}(?: ?[,–-] ?\d{1,3})*|\^[\w-]+|(?:note|nb) \d+|[a-z]+ needed|edit"
    r"|(?<=[^\s\[]\[)(?:[a-h]|[a-z ]+\?)(?=\](?!\w)))\]"
)
_ADDRESS = r"""\([^\s()\[\]]*(?:\([^\s()]*\)[^\s()\[\]]*)*(?: "[^"\n]*"| '[^'\n]*')?\)"""
_FIRST = rf"<&*_`\[~{_SUPERSCRIPTS}‐\-'#>"
# A text has no markup unless it, or its tokens joined by NUL, match this.
MARKUP_HINT = re.compile(rf"[{_FIRST}](?:(?<![-‐'])|(?<!')[ \0]*[\r\n]|(?<=')\0?'\0?')")
_MARKUP = re.compile(
    rf"""(?=[{_FIRST}!\]\n])(?:
      (?P<line_end>\n(?:\s*\n)?)
    # comments, declarations, wiki references, linked footnotes, images, and the > of quoted lines
    | (?P<unseen><!--(?:(?!<!--)[\s\S])*?-->|<[!?](?i:doctype|xml)[^<>]*>
        | <ref\b[^<>/]*>[^<]*</ref>
        | <sup\b[^<>]*>(?=<a\b|\[|&\#91;)(?:(?!<sup)[\s\S])*?</sup>
        | !\[[^\[\]\n]*\](?-x:{_ADDRESS})
        | (?<![^\n])>(?:[ ]?>)*(?![ =]*\d)(?=[\s\w]))
    # scripts, styles and the fences of code blocks
    | (?P<block><(?P<hidden>(?i:script|style))\b(?:(?!<(?P=hidden))[\s\S])*?</(?P=hidden)>
        | (?<![^\n])```[\w+-]*(?![^\r\n]))
    | (?P<heading>(?<![^\n])\#{{1,6}}[ ](?![a-z]))
    # raised numbers after punctuation, or after a word that is too long to be a variable
    | (?P<raised>(?:(?<=[.,;:!?)"”])|(?<=[^\W\d]{{4}}))
        (?:<sup>\d[\d,–-]*</sup>|[{_SUPERSCRIPTS}]+(?:[,–-][{_SUPERSCRIPTS}]+)*))
    | (?P<tag></?(?P<name>[A-Za-z][\w:-]*)(?P<attributes>(?:{_ATTRIBUTE})*)\s*/?>)
    | (?P<reference>&(?:amp;)?(?P<character>\#\d{{1,7}};|\#[xX][\da-fA-F]{{1,6}};|\w+;))
    | (?P<code>(?<![\w`])(?P<ticks>``?)(?P<literal>[^\s`](?:[^`\n]*[^\s`])?)(?P=ticks)(?!`))
    | (?P<note>(?-x:(?:\[{_NOTE}\]|{_NOTE}(?=\(\#))(?:{_ADDRESS})?|(?:{_NOTE})+(?!{_ADDRESS})))
    | (?P<wiki>\[\[(?:[^\[\]|\n]+\|)?(?P<page>[^\W\d][^\[\]|\n]+)\]\])
    | (?P<link_start>(?<![^\W_])\[)
    | (?P<link_end>\](?-x:{_ADDRESS}|\[[\w -]*\])?)
    | (?P<emphasis>\*+|_+|~~|\'{{3,}})
    | (?P<hyphen>(?<=[^\W_])[-‐][ \t]*[\r\n]\s*(?=\w))
    )""",
    re.VERBOSE,
)
# Emphasis starts before a word. It does not start inside a formula, a path or a name in code.
_OPENS_EMPHASIS = re.compile(
    r"(?<![^\W_])(?<![)\]/\\@#^.])(?!\*{4}|[*_][,./)]|__\w+__[.(]\w)[*_~']+\S{0,6}?[^\W_]"
    r"|(?<!\*)\*\*(?:(?<![\w)]..)[^\s\d*]|[^\s\d*]{2,20}\*\*)"
)
_LAST_WORD, _WORD = re.compile(r"\w*\Z"), re.compile(r"\w+")
_LONGEST_WORD = 40
_VARIABLE = re.compile(r"(?:(?<![\w'’])[^\W\daAiI]|\[\w\])\Z")
_BASE_OF_POWER = re.compile(r"(?:[+−-] ?\w\)|\b(?:\w*met(?:re|er)s?|miles?|inch(?:es)?|feet))\Z")
# After these, "[7]" stands for the cited work or is a list, and so is a part of the sentence.
_CITING = re.compile(
    r"(?i)(?:\(|= ?|\b(?:see|in|by|of|from|to|with|than|on|at|as|for|(?:un)?like|and|or|but|while"
    r"|whereas|is|are|was|were|be|follow(?:s|ing)?|returns?|list|array|vector|interval|range"
    r"|cf\.|e\.g\.,?|refs?\.?|references?) )\Z"
)
# A compound can leave its second half to a later one, as in "pre- and post-war".
_LINKING_WORDS = frozenset({"and", "or", "nor", "but", "to", "versus", "vs"})


def find_markup(text: str) -> list[Edit]:
    """Return the edits, in order, that leave the text as a reader of the rendered page sees it."""
    return sorted(_Scanner(text).edits()) if MARKUP_HINT.search(text) else []


class _Scanner:
    """Walks through one text, and remembers the Markdown marks that wait for their partner."""

    def __init__(self, text: str) -> None:
        self._text = text
        opened = _KNOWN_TAGS.intersection(map(str.lower, _OPENING_TAG.findall(text)))
        self._tags = _EMPTY_TAGS.union(opened, map(str.lower, _END_TAG.findall(text)))
        self._waiting: dict[str, list[int]] = defaultdict(list)

    def edits(self) -> Iterator[Edit]:
        """Yield an edit for each piece of markup, in no fixed order."""
        done, is_heading = 0, False
        for found in _MARKUP.finditer(self._text):
            start, end = found.span()
            match found.lastgroup:
                case "line_end" if is_heading or end - start > 1:
                    self._waiting.clear()
                    if is_heading:
                        yield start, end, _BLOCK_BREAK
                    is_heading = False
                case "unseen":
                    yield start, end, ""
                case "raised" if not _BASE_OF_POWER.search(self._before(start)):
                    yield start, end, ""
                case "block" | "heading":
                    is_heading = bool(found["heading"])
                    yield start, end, _BLOCK_BREAK
                case "tag":
                    yield from self._tag(found)
                case "reference":
                    yield from _reference(found)
                case "code" | "wiki":
                    first, last = found.span("literal" if found["code"] else "page")
                    yield from ((start, first, ""), (last, end, ""))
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

    def _before(self, start: int) -> str:
        return self._text[max(start - _LONGEST_WORD, 0) : start]

    def _tag(self, found: re.Match[str]) -> Iterator[Edit]:
        """Drop a tag, but not angle brackets that only look like one, as in "a<b and c>d"."""
        name, attributes = found["name"].lower(), found["attributes"]
        if name in self._tags or "=" in attributes or found[0].endswith("/>"):
            yield *found.span(), _BLOCK_BREAK if name in _BLOCK_TAGS else "\n" * (name == "br")

    def _note(self, start: int, end: int, done: int) -> Iterator[Edit]:
        """Drop a footnote mark, but not an index such as x[1] or the label that opens a line."""
        before, after = self._before(start), self._text[end : end + 2]
        is_subject = before.endswith((". ", ", ")) and after[:1] == " " and after.islower()
        if is_subject or before.rstrip(" \t")[-1:] in "\r\n" or _CITING.search(before):
            return
        if before[-1] == " ":
            yield (start if after[:1].isalnum() else max(start - 1, done)), end, ""
        elif not _VARIABLE.search(before):
            yield start, end, ""

    def _emphasis(self, start: int, end: int) -> Iterator[Edit]:
        """Drop these marks with the earlier ones that they close, or else let them wait."""
        text, waiting = self._text, self._waiting[self._text[start]]
        can_close = bool(waiting) and not text[start - 1].isspace()
        if can_close and text[end : end + 1].isalnum():
            # Only a part of one word can be set off like this: "**W**e", but not "*a, b*c".
            can_close = text[start] != "_" and text[waiting[-1] + 1 : start].isalnum()
        if can_close:
            for at in range(start, min(end, start + len(waiting))):
                opening = waiting.pop()
                yield from ((opening, opening + 1, ""), (at, at + 1, ""))
        elif _OPENS_EMPHASIS.match(text, start):
            waiting += range(start, end)

    def _hyphen(self, start: int, end: int) -> Iterator[Edit]:
        """Join the two halves of a word. A compound, such as "well-known", keeps its hyphen."""
        text, before = self._text, self._before(start)
        (left, *_) = _LAST_WORD.findall(before)
        (right, *_) = _WORD.findall(text, end, end + _LONGEST_WORD)
        whole, is_page_break = left + right, len(f"{text[start:end]}.".splitlines()) > 2
        are_words = _is_known(left) and _is_known(right)
        is_chain = are_words and before.endswith(f"-{left}")  # as in "day-to-day"
        if whole.isalpha() and _is_known(whole) and not is_chain:
            if right.islower() or not is_page_break:
                yield start, end, ""
        elif right not in _LINKING_WORDS and not is_page_break:
            is_cut = whole.isalpha() and (right.islower() or whole.isupper()) and not are_words
            yield start + (not is_cut), end, ""


def _reference(found: re.Match[str]) -> Iterator[Edit]:
    """Resolve a character reference, also one that was escaped twice, such as "&amp;#39;"."""
    name = found["character"]
    character = html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, "")
    if len(character) == 1:
        yield *found.span(), character
    elif found[0].startswith("&amp;"):
        yield found.start(), found.start("character"), "&"


def _is_known(word: str) -> bool:
    """Tell whether the English lexicon has this word."""
    lemmas = (bundled_lexicon().lemmatise(word, part) for part in "vnar")
    return word.lower() in STOP_WORDS or any(lemmas)
