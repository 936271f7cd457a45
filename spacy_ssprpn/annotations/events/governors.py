"""Finds the word that governs a phrase or clause."""

from ...structures.nodes import Node
from ..phrases.heads import head_of
from ..phrases.syntax import CLAUSES, CONJUNCTIONS, VERBS, Syntax
from .attitudes import suspends
from .stance import Stances

TRANSPARENT = frozenset({"ROOT", "PRN", "FRAG", "UCP", "X"})


def governor_of(syntax: Syntax, node: Node) -> Node | None:
    """Return the main verb of a clause or VP, or the head of another phrase."""
    while node.label == "VP" or node.label in CLAUSES:
        inner = node.child(("VP",)) or node.child(VERBS)
        if inner is None:
            return None
        node = inner
    if node.label in TRANSPARENT or node.label == "SBAR":
        return None
    return syntax.leaves[head_of(syntax, node)]


def verb_above(stances: Stances, word: Node) -> Node | None:
    """Return the nearest verb above a word, or a word that makes it unreal: "plans for it"."""
    for node in word.ancestors():
        is_verbal = node.label == "VP" or node.label in CLAUSES
        if not is_verbal and (node.start == word.start or node.label == "PP"):
            continue
        governor = governor_of(stances.syntax, node)
        if governor is None or governor is word:
            continue
        if is_verbal or (
            governor.start < word.start
            and (suspends(governor) or stances.is_negated(governor))
            and not node.child(CONJUNCTIONS)
        ):
            return governor
    return None
