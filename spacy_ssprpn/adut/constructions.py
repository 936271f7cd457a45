"""The construction that a predicate stands in, by which errors are sorted and rewrites chosen."""

from collections.abc import Sequence

from .phrases import Node, is_coordination

_OPENINGS = {"TO": "infinitive", "VBG": "participle", "VBN": "participle"}


def construction_of(path: Sequence[Node]) -> str:
    """`path` runs from the root down to the predicate. The innermost construction names it."""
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
