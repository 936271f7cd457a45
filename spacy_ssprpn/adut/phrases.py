"""Reads from a tree what transformations need: a predicate's phrases, heads and construction."""

from itertools import repeat

from ..annotations.phrases.syntax import CONJUNCTIONS, PUNCTUATION
from ..structures.nodes import LinkedTree, Node
from ..structures.trees import Tree

CLAUSES = frozenset({"S", "SINV", "SQ", "SBAR", "SBARQ"})
NOUN_PHRASES = frozenset({"NP", "NML", "WHNP"})
_OPENINGS = {"TO": "infinitive", "VBG": "participle", "VBN": "participle"}


class Phrases(LinkedTree):
    """Holds a sentence's tree with links to parents, for all its predicates to share.

    `brackets` has for each extent the label, function tags and probability of its top phrase.
    """

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self.tree, self.root.label = tree, "TOP"  # A fitted pooling knows the root by this label.
        functions = map("-".join, tree.functions) if tree.functions else repeat("")
        rows = zip(tree.brackets, functions, tree.probabilities or repeat(1.0), strict=False)
        self.brackets = {
            (start, end): (label, function, probability)
            for (start, end, label), function, probability in reversed(list(rows))
        }

    def path_to(self, position: int) -> list[Node]:
        """Return the nodes from the root down to a word."""
        return [self.leaves[position], *self.leaves[position].ancestors()][::-1]


def phrase_list(path: list[Node]) -> list[Node]:
    """Return the predicate and the sisters of each node on its path: the paper's PR(s, v)."""
    phrases = [path[-1]]
    for parent, below in zip(path[-2::-1], path[::-1], strict=False):
        phrases = parent.children[: below.index] + phrases + parent.children[below.index + 1 :]
    return phrases


def is_coordination(node: Node) -> bool:
    return not CONJUNCTIONS.isdisjoint([child.label for child in node.children[1:]])


def other_conjuncts(path: list[Node]) -> list[Node]:
    """Return the conjuncts and conjunctions beside each coordinated verb or VP on the path."""
    return [
        child
        for parent, below in zip(path, path[1:], strict=False)
        if parent.label == "VP" and below.label.startswith(("VP", "VB")) and is_coordination(parent)
        for child in parent.children
        if child is not below and child.label.startswith((below.label[:2], "CC", "CONJP", ","))
    ]


def head_of(node: Node) -> int:
    """Return the position of a phrase's head word. A PP's is its preposition."""
    while node.children:
        node = _head_child(node)
    return node.start


def _head_child(node: Node) -> Node:
    children = [child for child in node.children if child.label not in PUNCTUATION]
    children = children or node.children
    if node.label in NOUN_PHRASES:
        nouns = [child for child in children if child.label.startswith("NN")]
        inner = [child for child in children if child.label in NOUN_PHRASES]
        return (nouns[-1:] or inner or children[-1:])[0]
    wanted = {"ADJP": ("JJ", "ADJP"), "ADVP": ("RB", "ADVP"), "PP": ("IN", "TO")}.get(
        node.label, () if node.label == "SBAR" else ("VB", "MD", "TO", "VP")
    )
    return next((child for child in children if child.label.startswith(wanted)), children[0])


def construction_of(path: list[Node]) -> str:
    """Name the innermost construction that the predicate at the end of `path` stands in."""
    tag, depth = path[-1].label, len(path) - 2
    if not tag.startswith("VB"):
        return "noun" if tag.startswith("NN") else "adjective or other"
    while path[depth].label == "VP":
        if is_coordination(path[depth]):
            return "list of verbs" if depth == len(path) - 2 else "coordinated verb phrase"
        depth -= 1
    holder, inner = path[depth], path[depth + 1]
    if holder.label == "NP":
        return "reduced relative"
    if holder.label in ("SQ", "SINV"):
        return "question or inversion"
    if depth > 1 and path[depth - 1].label == "SBAR" and path[depth - 2].label == "NP":
        return "relative clause"
    if holder.children[0] is inner and inner.children and inner.children[0].label in _OPENINGS:
        return _OPENINGS[inner.children[0].label]
    is_main = all(node.label == "S" for node in path[1:depth])
    return "main clause" if is_main else "subordinate clause"
