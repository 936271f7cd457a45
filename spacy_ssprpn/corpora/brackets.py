"""Penn bracket files, with one tree a line or trees spread over many."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from ..structures.sentences import Sentence
from .lines import numbered_lines
from .penn import EMPTY_TAG, Malformed, TreeBuilder, unescape

_TOKEN = re.compile(r"[()]|[^()\s]+")
# The copyright banner of the Treebank's Switchboard and Brown files.
_BANNER = "*x*"


def read_trees(path: str | Path) -> Iterator[Sentence]:
    """One Sentence for each tree that has a word."""
    tokens = _Tokens(path)
    for token in tokens:
        first_line = tokens.line
        try:
            if token != "(":
                raise Malformed(
                    "')' closes no bracket"
                    if token == ")"
                    else f"expected '(' to start a tree, found {token[:40]!r}"
                )
            sentence = _read_tree(tokens)
        except Malformed as problem:
            where = f" (the tree starts on line {first_line})" if tokens.line != first_line else ""
            raise InputError.at(path, tokens.line, f"{problem}{where}") from None
        if sentence.words:
            yield sentence


class _Tokens(Iterator[str]):
    """The brackets, labels and words of a file, and the line that was read last."""

    def __init__(self, path: str | Path) -> None:
        self.line = 0
        self._tokens = (
            (number, match[0])
            for number, line in numbered_lines(path)
            if not line.startswith(_BANNER)
            for match in _TOKEN.finditer(line)
        )

    def __next__(self) -> str:
        self.line, token = next(self._tokens)
        return token

    def take(self) -> str:
        token = next(self, None)
        if token is None:
            raise Malformed("the file ends inside a tree; a ')' is missing")
        return token


def _read_tree(tokens: _Tokens) -> Sentence:
    """Read on from a tree's opening bracket."""
    builder = TreeBuilder()
    words = []
    token = "("
    while True:
        if token == ")":
            builder.close()
        elif token != "(":
            raise Malformed(f"{token[:40]!r} has no tag; write each word as (TAG word)")
        else:
            label = tokens.take()
            if label in "()":
                if builder.depth and label == "(":
                    raise Malformed("a bracket has no label, or the tree before it lacks a ')'")
                builder.open("")
                token = label
                continue
            token = tokens.take()
            if token in "()":
                builder.open(label)
                continue
            if tokens.take() != ")":
                raise Malformed(f"expected ')' after {token[:40]!r}; write words as (TAG word)")
            if label.upper() != EMPTY_TAG:
                builder.add_word(label)
                words.append(unescape(token))
        if not builder.depth:
            return Sentence(tuple(words), builder.finish())
        token = tokens.take()
