"""A tree as linked nodes, which is how the rules walk it."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

from ...structures.trees import UNLABELLED, Extent, Tree

PUNCTUATION = frozenset({",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"})
CLAUSES = frozenset({"S", "SINV", "SQ"})
CONJUNCTIONS = frozenset({"CC", "CONJP"})
NOMINALS = frozenset({"NP", "NML", "NX", "NAC", "WHNP"})
VERBS = frozenset({"VB", "VBD", "VBG", "VBN", "VBP", "VBZ"})
FINITE = frozenset({"VBD", "VBP", "VBZ", "MD"})


@dataclass(eq=False, slots=True, repr=False)
class Node:
    """A phrase, or a word labelled with its tag. `word` is in lower case, and empty in a phrase."""

    start: int
    end: int
    label: str
    parent: "Node | None"
    word: str = ""
    children: list["Node"] = field(default_factory=list)

    @property
    def extent(self) -> Extent:
        return self.start, self.end

    def child(self, labels: Container[str]) -> "Node | None":
        """The first child with one of these labels."""
        for child in self.children:
            if child.label in labels:
                return child
        return None

    def before(self) -> list["Node"]:
        """The sisters on the left, nearest first."""
        sisters = self.parent.children if self.parent else [self]
        return sisters[: sisters.index(self)][::-1]

    def after(self) -> list["Node"]:
        sisters = self.parent.children if self.parent else [self]
        return sisters[sisters.index(self) + 1 :]

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent


class Syntax:
    """The nodes of one sentence. `phrases` has one for each bracket of the tree, in its order."""

    def __init__(self, words: Sequence[str], tree: Tree) -> None:
        self.words = [word.lower().replace("’", "'") for word in words]
        self.cased = words
        self.tags = tree.tags
        self.root = node = Node(0, len(tree), "ROOT", None)
        self.phrases: list[Node] = []
        self.leaves: list[Node] = []
        brackets = list(reversed(tree.brackets))
        for at, tag in enumerate(tree.tags):
            while node.end <= at and node.parent:
                node = node.parent
            while brackets and brackets[-1].start == at:
                phrase = Node(*brackets.pop(), node)
                node.children.append(phrase)
                self.phrases.append(node := phrase)
            node.children.append(Node(at, at + 1, tag, node, self.words[at]))
            self.leaves.append(node.children[-1])

    def cover(self, start: int, end: int) -> list[Node]:
        """The fewest nodes that make up these words. Of a unary chain, the outermost."""
        nodes = []
        while start < end:
            node = self.leaves[start]
            while (up := node.parent) and up.parent and up.start == start and up.end <= end:
                node = up
            nodes.append(node)
            start = node.end
        return nodes

    def trimmed(self, start: int, end: int) -> Extent:
        """Without commas, stops and dashes at the edges. Quotes and brackets stay in pairs."""
        first, last = start, end
        while first < last and self._is_loose(first, first, last):
            first += 1
        while first < last and self._is_loose(last - 1, first, last):
            last -= 1
        return (first, last) if first < last else (start, end)

    def text(self, node: Node) -> str:
        return " ".join(self.words[node.start : node.end])

    def _is_loose(self, at: int, start: int, end: int) -> bool:
        partner = _PARTNERS.get(self.tags[at])
        return self.tags[at] in PUNCTUATION and partner not in self.tags[start:end]


_PARTNERS = {"``": "''", "''": "``", "-LRB-": "-RRB-", "-RRB-": "-LRB-"}


def has_labels(tree: Tree) -> bool:
    """False for the trees of a parser that learned from raw text."""
    labels = {*tree.tags, *(bracket.label for bracket in tree.brackets)}
    return labels != {UNLABELLED}


def word_set(words: str) -> frozenset[str]:
    """A table entry. An underscore joins the words of a phrase."""
    return frozenset(word.replace("_", " ") for word in words.split())
