"""Penn Treebank conventions, shared by the bracket and column readers."""

import re

from ..structures.trees import UNLABELLED, Bracket, Tree
from .lines import MAX_DEPTH, MAX_SENTENCE_WORDS

EMPTY_TAG = "-NONE-"
MAX_PHRASES = 10 * MAX_SENTENCE_WORDS

_WRAPPERS = {"", "TOP", "ROOT", "S1"}
_QUOTES = {"``": '"', "''": '"', "`": "'"}
_ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "\\/": "/",
    "\\*": "*",
}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)), re.IGNORECASE | re.ASCII)
_FUNCTION_TAGS = re.compile(r"(?<=.)[-=].*")


class Malformed(ValueError):
    """A problem in a sentence. The reader adds the file and line."""


def unescape(word: str) -> str:
    """The word as it stands in running text."""
    return _QUOTES.get(word) or _ESCAPE.sub(lambda match: _ESCAPES[match[0].upper()], word)


class TreeBuilder:
    """Takes brackets and tags in reading order; drops wrappers, empty nodes and indices."""

    def __init__(self) -> None:
        self._tags: list[str] = []
        self._brackets: list[Bracket] = []
        self._functions: list[tuple[str, ...]] = []
        self._open: list[int] = []
        self._wrappers = 0

    @property
    def depth(self) -> int:
        return len(self._open)

    def open(self, label: str) -> None:
        if self.depth == MAX_DEPTH:
            raise Malformed(f"brackets nest deeper than the limit of {MAX_DEPTH:,}")
        if len(self._brackets) == MAX_PHRASES:
            raise Malformed(f"the tree is over the limit of {MAX_PHRASES:,} phrases")
        outermost = self.depth == len(self._brackets) == self._wrappers and not self._tags
        if outermost and label.upper() in _WRAPPERS:
            self._wrappers += 1
        self._open.append(len(self._brackets))
        category = _FUNCTION_TAGS.sub("", label) or UNLABELLED
        self._brackets.append(Bracket(len(self._tags), len(self._tags), category))
        suffixes = re.split("[-=]", label[len(category) :])
        self._functions.append(tuple(tag for tag in suffixes if tag and not tag.isdigit()))

    def add_word(self, tag: str) -> None:
        if len(self._tags) == MAX_SENTENCE_WORDS:
            raise Malformed(f"the sentence is over the limit of {MAX_SENTENCE_WORDS:,} words")
        self._tags.append(tag)

    def close(self) -> None:
        if not self._open:
            raise Malformed("')' closes no bracket")
        index = self._open.pop()
        self._brackets[index] = self._brackets[index]._replace(end=len(self._tags))

    def finish(self) -> Tree:
        if self._open:
            raise Malformed(f"the tree lacks {self.depth} closing bracket(s)")
        kept = [k for k, b in enumerate(self._brackets) if k >= self._wrappers and b.start < b.end]
        functions = tuple(self._functions[k] for k in kept)
        brackets = tuple(self._brackets[k] for k in kept)
        return Tree(tuple(self._tags), brackets, functions if any(functions) else None)
