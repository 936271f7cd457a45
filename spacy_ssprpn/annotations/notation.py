"""Trees in Penn bracket notation."""

import re
from collections.abc import Iterator, Sequence

from ..structures.trees import UNLABELLED, Bracket, Tree

_BRACKETS = str.maketrans(
    {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", "{": "-LCB-", "}": "-RCB-"}
)
_SPACES = re.compile(r"\s+")


def escape(text: str) -> str:
    """`text` as one symbol of a bracket string or one cell of a column file."""
    return _SPACES.sub("_", text.translate(_BRACKETS))


def escape_leaf(word: str) -> str:
    """NLTK takes a backslash before a closing bracket for an escape, so a space follows it."""
    return escape(word) + (" " if word.endswith("\\") else "")


def rooted(tree: Tree) -> Tree:
    """`tree`, under an `X` if no phrase covers all its words."""
    if len(tree) == 1 or (tree.brackets and tree.brackets[0][:2] == (0, len(tree))):
        return tree
    return Tree(tree.tags, (Bracket(0, len(tree), UNLABELLED), *tree.brackets))


def word_edges(tree: Tree) -> Iterator[tuple[list[str], int]]:
    """For each word, the labels of the phrases that it opens and the number that it closes."""
    opened: list[list[str]] = [[] for _ in tree.tags]
    closed = [0] * len(tree)
    for start, end, label in rooted(tree).brackets:
        opened[start].append(label)
        closed[end - 1] += 1
    return zip(opened, closed, strict=True)


def bracket_string(words: Sequence[str], tree: Tree) -> str:
    """The tree on one line."""
    return " ".join(
        "".join(f"({escape(label)} " for label in labels)
        + f"({escape(tag)} {escape_leaf(word)})"
        + ")" * closed
        for word, tag, (labels, closed) in zip(words, tree.tags, word_edges(tree), strict=True)
    )
