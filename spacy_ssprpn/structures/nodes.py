"""A tree can be turned into linked nodes, for code that walks up, down and sideways in it."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

from .trees import Extent, Tree

ROOT = "ROOT"


@dataclass(eq=False, slots=True, repr=False)
class Node:
    """A node is a phrase, or a word labelled with its tag. It is equal only to itself.

    `index` is its place among its parent's children. `word` is empty in a phrase, and in a tree
    that was linked without its words.
    """

    start: int
    end: int
    label: str
    parent: "Node | None" = None
    index: int = 0
    word: str = ""
    children: list["Node"] = field(default_factory=list)

    @property
    def extent(self) -> Extent:
        return self.start, self.end

    @property
    def positions(self) -> range:
        return range(self.start, self.end)

    def child(self, labels: Container[str]) -> "Node | None":
        """Return the first child that has one of these labels."""
        for child in self.children:
            if child.label in labels:
                return child
        return None

    def before(self) -> list["Node"]:
        """Return the sisters on the left, nearest first."""
        return self.parent.children[self.index - 1 :: -1] if self.parent and self.index else []

    def after(self) -> list["Node"]:
        """Return the sisters on the right, nearest first."""
        return self.parent.children[self.index + 1 :] if self.parent else []

    def ancestors(self) -> Iterator["Node"]:
        """Yield the nodes above this one, from its parent to the root."""
        node = self.parent
        while node:
            yield node
            node = node.parent

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all the nodes below it, in pre-order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.children)


# All words share one empty list, which spares the garbage collector a third of its objects.
_NO_CHILDREN: list[Node] = []


class LinkedTree:
    """A linked tree holds the nodes of one `Tree`, under a `root` that is not one of its brackets.

    `phrases` has a node for each bracket, in the tree's order, and `leaves` has one for each word.
    """

    def __init__(self, tree: Tree, words: Sequence[str] = ()) -> None:
        self.root = node = Node(0, len(tree), ROOT)
        self.phrases: list[Node] = []
        self.leaves: list[Node] = []
        upcoming = list(reversed(tree.brackets))
        for at, (tag, word) in enumerate(zip(tree.tags, words or [""] * len(tree), strict=True)):
            while node.end <= at and node.parent:
                node = node.parent
            while upcoming and upcoming[-1][0] == at:
                _, end, label = upcoming.pop()
                phrase = Node(at, end, label, node, len(node.children), "", [])
                node.children.append(phrase)
                self.phrases.append(node := phrase)
            leaf = Node(at, at + 1, tag, node, len(node.children), word, _NO_CHILDREN)
            node.children.append(leaf)
            self.leaves.append(leaf)

    def cover(self, start: int, end: int) -> list[Node]:
        """Return the fewest nodes that make up these words, taking the top of each unary chain."""
        nodes = []
        while start < end:
            node = self.leaves[start]
            while (up := node.parent) and up.parent and up.start == start and up.end <= end:
                node = up
            nodes.append(node)
            start = node.end
        return nodes
