"""These rules find the clauses of a sentence."""

from ...structures.nodes import Node
from ...structures.trees import Bracket
from .syntax import CLAUSES, VERBS, Syntax

_PREDICATES = VERBS | {"VP", "MD"}


def find_clauses(syntax: Syntax) -> list[Bracket]:
    """Return each clause with a verb of its own in pre-order, with its opening "that" or "who"."""
    clauses = []
    for node in syntax.phrases:
        if node.label in CLAUSES and node.child(_PREDICATES):
            whole = _with_opening(node)
            clauses.append(Bracket(whole.start, whole.end, whole.label))
    return clauses


def _with_opening(clause: Node) -> Node:
    parent = clause.parent
    if parent and parent.label in ("SBAR", "SBARQ") and parent.child(CLAUSES) is clause:
        return parent
    return clause
