"""The view of a tree that transformations share: nodes, heads and a predicate's phrase list."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import repeat

from ..structures.trees import Extent, Tree

PUNCTUATION_TAGS = frozenset({",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"})
CLAUSES = frozenset({"S", "SINV", "SQ", "SBAR", "SBARQ"})
NOUN_PHRASES = frozenset({"NP", "NML", "WHNP"})
_CONJUNCTIONS = frozenset({"CC", "CONJP"})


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


class Analysis:
    """What the predicates of a sentence share of its tree. Do not change it.

    `brackets` has for each extent the label, function tags and probability of its top phrase.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree, self.root = tree, root_of(tree)
        functions = map("-".join, tree.functions) if tree.functions else repeat("")
        rows = zip(tree.brackets, functions, tree.probabilities or repeat(1.0), strict=False)
        self.brackets = {
            (start, end): (label, function, probability)
            for (start, end, label), function, probability in reversed(list(rows))
        }


def root_of(tree: Tree) -> Node:
    """A node above the whole tree."""
    root = parent = Node(0, len(tree), "TOP", [])
    above: list[Node] = []
    upcoming = list(reversed(tree.brackets))
    for position, tag in enumerate(tree.tags):
        while parent.end <= position:
            parent = above.pop()
        while upcoming and upcoming[-1][0] == position:
            node = Node(*upcoming.pop(), [])
            parent.children.append(node)
            above.append(parent)
            parent = node
        parent.children.append(Node(position, position + 1, tag, []))
    return root


def path_to(root: Node, position: int) -> list[Node]:
    """The nodes from the root down to a word."""
    path = [root]
    while children := path[-1].children:
        for child in children:
            if position < child.end:
                break
        path.append(child)
    return path


def phrase_list(path: list[Node]) -> list[Node]:
    """The paper's PR(s, v): the last node of `path` and the siblings of each node on it.

    The result is in sentence order and covers each word under `path[0]` once.
    """
    phrases = [path[-1]]
    for parent, below in zip(path[-2::-1], path[::-1], strict=False):
        at = parent.children.index(below)
        phrases = parent.children[:at] + phrases + parent.children[at + 1 :]
    return phrases


def is_coordination(node: Node) -> bool:
    return not _CONJUNCTIONS.isdisjoint([child.label for child in node.children[1:]])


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
