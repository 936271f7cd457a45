"""The view of a tree that transformations share: nodes, heads and a predicate's phrase list."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from ..structures.trees import Extent, Tree

PUNCTUATION_TAGS = frozenset({",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"})
CLAUSES = frozenset({"S", "SINV", "SQ", "SBAR", "SBARQ"})
NOUN_PHRASES = frozenset({"NP", "NML", "WHNP"})


@dataclass(eq=False, slots=True)
class Node:
    """A phrase, or a word labelled with its POS tag."""

    start: int
    end: int
    label: str
    children: list["Node"] = field(default_factory=list)

    @property
    def extent(self) -> Extent:
        return self.start, self.end

    @property
    def positions(self) -> range:
        return range(self.start, self.end)

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in pre-order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.children)


# The predicates of a sentence ask one after another, so a small cache serves them all.
@lru_cache(maxsize=16)
def root_of(tree: Tree) -> Node:
    """A node above the whole tree. It is shared: do not change it."""
    root = Node(0, len(tree), "TOP")
    open_nodes = [root]
    upcoming = 0
    for position, tag in enumerate(tree.tags):
        while open_nodes[-1].end <= position:
            open_nodes.pop()
        while upcoming < len(tree.brackets) and tree.brackets[upcoming].start == position:
            node = Node(*tree.brackets[upcoming])
            open_nodes[-1].children.append(node)
            open_nodes.append(node)
            upcoming += 1
        open_nodes[-1].children.append(Node(position, position + 1, tag))
    return root


def path_to(tree: Tree, position: int) -> list[Node]:
    """The nodes from the root down to a word."""
    path = [root_of(tree)]
    while path[-1].children:
        path.append(next(child for child in path[-1].children if position < child.end))
    return path


def phrase_list(path: list[Node]) -> list[Node]:
    """The paper's PR(s, v): the last node of `path` and the siblings of each node on it.

    The result is in sentence order and covers each word under `path[0]` once.
    """
    siblings = [
        child
        for parent, below in zip(path, path[1:], strict=False)
        for child in parent.children
        if child is not below
    ]
    return sorted([*siblings, path[-1]], key=lambda node: node.start)


def is_coordination(node: Node) -> bool:
    return any(child.label in ("CC", "CONJP") for child in node.children[1:])


def other_conjuncts(path: list[Node]) -> list[Node]:
    """The conjuncts and conjunctions beside each coordinated verb or VP on the path."""
    return [
        child
        for parent, below in zip(path, path[1:], strict=False)
        if parent.label == "VP" and below.label.startswith(("VP", "VB")) and is_coordination(parent)
        for child in parent.children
        if child is not below and child.label.startswith((below.label[:2], "CC", "CONJP", ","))
    ]


def head_of(node: Node) -> int:
    """The position of a phrase's head word. A PP's is its preposition."""
    while node.children:
        node = _head_child(node)
    return node.start


def _head_child(node: Node) -> Node:
    children = [child for child in node.children if child.label not in PUNCTUATION_TAGS]
    children = children or node.children
    if node.label in NOUN_PHRASES:
        nouns = [child for child in children if child.label.startswith("NN")]
        inner = [child for child in children if child.label in NOUN_PHRASES]
        return (nouns[-1:] or inner or children[-1:])[0]
    wanted = {"ADJP": ("JJ", "ADJP"), "ADVP": ("RB", "ADVP"), "PP": ("IN", "TO")}.get(
        node.label, () if node.label == "SBAR" else ("VB", "MD", "TO", "VP")
    )
    return next((child for child in children if child.label.startswith(wanted)), children[0])
