"""Gives a tree the shape that Tregex patterns expect."""

from collections.abc import Sequence
from typing import Any

from ...structures.nodes import ROOT, LinkedTree, Node
from ...structures.trees import Tree
from ..printing.brackets import escape


class SearchTree:
    """Holds a tree with a `ROOT` at the top, and with each word as a node below its tag.

    `nodes` lists all nodes in pre-order, and `memo` keeps what parts of a pattern have matched.
    """

    def __init__(self, words: Sequence[str], tree: Tree) -> None:
        linked = LinkedTree(tree)
        top = linked.root.children
        self.root = top[0] if [node.label for node in top] == [ROOT] else linked.root
        self.root.parent = None
        self._functions = dict(zip(linked.phrases, tree.functions or (), strict=False))
        for leaf, word in zip(linked.leaves, words, strict=True):
            leaf.children = [Node(leaf.start, leaf.end, word, leaf)]
        self.nodes = list(self.root.walk())
        self.words = [leaf.children[0] for leaf in linked.leaves]
        # The nodes that start at a word follow one another, and the word is the last of them.
        self._firsts = [0, *(k + 1 for k, node in enumerate(self.nodes) if not node.children)]
        self.memo: dict[Any, Any] = {}

    def functions(self, node: Node) -> tuple[str, ...]:
        """Return a node's function tags."""
        return self._functions.get(node, ())

    def spellings(self, node: Node) -> tuple[str, ...]:
        """Return a node's label as a treebank has it (`NP-SBJ`, `-LRB-`), and then plain."""
        if functions := self.functions(node):
            return "-".join((node.label, *functions)), node.label
        if len(node.label) == 1 and node.label in "()[]{}":
            return escape(node.label), node.label
        return (node.label,)

    def starting_in(self, start: int, end: int) -> list[Node]:
        """Return the nodes whose first word lies in a range of words."""
        return self.nodes[self._firsts[start] : self._firsts[min(end, len(self.words))]]
