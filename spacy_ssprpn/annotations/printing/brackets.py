"""Writes trees in the Penn Treebank's bracket notation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...structures.trees import UNLABELLED, Bracket, Tree, pre_order, right_binarise

_BRACKETS = str.maketrans(
    {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", "{": "-LCB-", "}": "-RCB-"}
)
_SPACES = re.compile(r"\s+")


def escape(text: str) -> str:
    """Return `text` as one symbol of a bracket string, or one cell of a column file."""
    return _SPACES.sub("_", text.translate(_BRACKETS))


def escape_leaf(word: str) -> str:
    """Escape a word. A final backslash gets a space, or NLTK would take it for an escape."""
    return escape(word) + (" " if word.endswith("\\") else "")


def rooted(tree: Tree) -> Tree:
    """Return the tree, under an added `X` if no phrase covers all its words."""
    if len(tree) == 1 or (tree.brackets and tree.brackets[0][:2] == (0, len(tree))):
        return tree
    return Tree(tree.tags, (Bracket(0, len(tree), UNLABELLED), *tree.brackets))


@dataclass(frozen=True)
class TreeStyle:
    """Says how to print a tree: with function tags as in `NP-SBJ`, binarised, or under `ROOT`."""

    functions: bool = False
    binary: bool = False
    root: bool = False

    def apply(self, tree: Tree) -> Tree:
        if self.functions and tree.functions:
            tagged = zip(tree.brackets, tree.functions, strict=True)
            brackets = (b._replace(label="-".join((b.label, *tags))) for b, tags in tagged)
            tree = Tree(tree.tags, tuple(brackets))
        if self.binary:
            tree = _binarised(rooted(tree))
        if self.root:
            tree = Tree(tree.tags, (Bracket(0, len(tree), "ROOT"), *rooted(tree).brackets))
        return tree


def _binarised(tree: Tree) -> Tree:
    """Binarise a tree, so that children c1..ck of an NP become (c1 (@NP c2 (@NP ... ck)))."""
    extents = {bracket[:2] for bracket in tree.brackets}
    added = [Bracket(*each, "") for each in right_binarise(len(tree), extents) - extents]
    brackets = list(pre_order([*tree.brackets, *added]))
    for index, parent in enumerate(Tree(tree.tags, tuple(brackets)).parents()):
        if not brackets[index].label and parent is not None:
            label = "@" + brackets[parent].label.lstrip("@").partition("-")[0]
            brackets[index] = brackets[index]._replace(label=label)
    return Tree(tree.tags, tuple(brackets))


def word_edges(tree: Tree) -> Iterator[tuple[list[str], int]]:
    """Yield, for each word, the labels of the phrases that it opens, and how many it closes."""
    opened: list[list[str]] = [[] for _ in tree.tags]
    closed = [0] * len(tree)
    for start, end, label in rooted(tree).brackets:
        opened[start].append(label)
        closed[end - 1] += 1
    return zip(opened, closed, strict=True)


def bracket_string(words: Sequence[str], tree: Tree) -> str:
    """Return the tree in brackets, on one line."""
    return " ".join(
        "".join(f"({escape(label)} " for label in labels)
        + f"({escape(tag)} {escape_leaf(word)})"
        + ")" * closed
        for word, tag, (labels, closed) in zip(words, tree.tags, word_edges(tree), strict=True)
    )
