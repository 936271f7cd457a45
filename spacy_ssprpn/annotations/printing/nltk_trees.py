"""Converts trees into `nltk.Tree`s. NLTK is slow to import, so this module loads on first use."""

from collections.abc import Sequence
from typing import Any

import nltk

from ...structures.trees import Bracket, Tree
from .brackets import TreeStyle, escape, escape_leaf, rooted, word_edges
from .drawing import draw_tree


class ParseTree(nltk.Tree):
    """Extends NLTK's tree to escape its leaves when printed, so that the text reads back."""

    functions: tuple[str, ...] = ()

    def styled(
        self, *, functions: bool = False, binary: bool = False, root: bool = False
    ) -> "ParseTree":
        """Return a copy with function tags in its labels, binarised, or under `ROOT`."""
        words, tree = _flatten(self)
        return to_nltk(words, TreeStyle(functions, binary, root).apply(tree))

    def pformat(self, *args: Any, **kwargs: Any) -> str:
        return self._escaped().pformat(*args, **kwargs)

    def _pformat_flat(self, *args: Any, **kwargs: Any) -> str:
        return self._escaped()._pformat_flat(*args, **kwargs)

    def _escaped(self) -> nltk.Tree:
        label = self.label()
        children = [escape_leaf(child) if isinstance(child, str) else child for child in self]
        return nltk.Tree(escape(label) if isinstance(label, str) else label, children)

    def _repr_svg_(self) -> str:
        """Draw the tree for a notebook. NLTK's own picture needs a further package."""
        return draw_tree(*_flatten(self))

    def __eq__(self, other: object) -> bool:
        """Compare with any NLTK tree. NLTK's own are equal only within one class."""
        if not isinstance(other, nltk.Tree):
            return False
        return self.label() == other.label() and list(self) == list(other)


def to_nltk(words: Sequence[str], tree: Tree) -> ParseTree:
    open_nodes = [ParseTree("", [])]
    added_root = [()] * (rooted(tree) is not tree)
    functions = iter([*added_root, *(tree.functions or ())])
    for word, tag, (labels, closed) in zip(words, tree.tags, word_edges(tree), strict=True):
        for label in labels:
            node = ParseTree(label, [])
            node.functions = next(functions, ())
            open_nodes[-1].append(node)
            open_nodes.append(node)
        open_nodes[-1].append(ParseTree(tag, [word]))
        del open_nodes[len(open_nodes) - closed :]
    return open_nodes[0][0]


def _flatten(root: nltk.Tree) -> tuple[list[str], Tree]:
    words: list[str] = []
    tags: list[str] = []
    brackets: list[Bracket] = []
    functions: list[tuple[str, ...]] = []
    pending: list[Any] = [root]  # nodes to visit, and the indices of brackets to close
    while pending:
        node = pending.pop()
        if isinstance(node, int):
            brackets[node] = brackets[node]._replace(end=len(words))
        elif isinstance(node, str):
            words.append(node)
            tags.append("")
        elif len(node) == 1 and isinstance(node[0], str):
            words.append(node[0])
            tags.append(str(node.label()))
        elif node:
            pending += [len(brackets), *reversed(node)]
            brackets.append(Bracket(len(words), len(words), str(node.label())))
            functions.append(getattr(node, "functions", ()))
    return words, Tree(tuple(tags), tuple(brackets), tuple(functions))
