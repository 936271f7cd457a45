"""Defines Tregex's relations, as functions from a node to the nodes related to it."""

import re
from collections.abc import Callable, Iterable, Iterator

from ...structures.nodes import Node
from .heads import head_child
from .trees import SearchTree

Relation = Callable[[SearchTree, Node], Iterable[Node]]
NodeTest = Callable[[SearchTree, Node], bool]

_NUMBERED = re.compile(r"(<|>|<<<)(-?)([1-9][0-9]*)")


def find_relation(operator: str) -> Relation | None:
    """Return the relation that an operator stands for, or None if there is none."""
    if not (numbered := _NUMBERED.fullmatch(operator)):
        return _RELATIONS.get(operator)
    symbol, minus, digits = numbered.groups()
    index = -int(digits[:9]) if minus else int(digits[:9]) - 1
    if symbol == "<<<":
        return lambda tree, node: _item(tree.words[node.start : node.end], index)
    return _child(index) if symbol == "<" else _upward(_child(index))


def chain(step: Relation, passable: NodeTest = lambda tree, node: True) -> Relation:
    """Return the relation that takes one step or more, through nodes that pass a test."""

    def related(tree: SearchTree, node: Node) -> Iterator[Node]:
        seen, pending = set(), [node]
        while pending:
            for other in step(tree, pending.pop()):
                if other not in seen:
                    seen.add(other)
                    yield other
                    if passable(tree, other):
                        pending.append(other)

    return related


def _item(nodes: list[Node], index: int) -> list[Node]:
    return [nodes[index]] if -len(nodes) <= index < len(nodes) else []


def _child(index: int) -> Relation:
    return lambda tree, node: _item(node.children, index)


def _upward(step: Relation) -> Relation:
    """Return the converse of a relation between a node and some of its children."""
    return lambda tree, node: [up] if (up := node.parent) and node in step(tree, up) else []


def _ending_before(tree: SearchTree, node: Node) -> Iterator[Node]:
    """Yield the nodes that end where this one starts."""
    other = tree.words[node.start - 1] if node.start else None
    while other and other.end == node.start:
        yield other
        other = other.parent


# The ways to choose among a node's children, by the mark that follows the angle brackets.
_CHILDREN: dict[str, Relation] = {
    "": lambda tree, node: node.children,
    ",": _child(0),
    "-": _child(-1),
    "`": _child(-1),
    ":": lambda tree, node: node.children if len(node.children) == 1 else [],
    "#": lambda tree, node: head_child(node),
}
_RELATIONS: dict[str, Relation] = {
    **{f"<{mark}": step for mark, step in _CHILDREN.items()},
    **{f">{mark}": _upward(step) for mark, step in _CHILDREN.items()},
    **{f"<<{mark}": chain(step) for mark, step in _CHILDREN.items()},
    **{f">>{mark}": chain(_upward(step)) for mark, step in _CHILDREN.items()},
    "<<<": lambda tree, node: tree.words[node.start : node.end] if node.children else [],
    "$": lambda tree, node: node.before() + node.after(),
    **dict.fromkeys(["$+", "$."], lambda tree, node: node.after()[:1]),
    **dict.fromkeys(["$-", "$,"], lambda tree, node: node.before()[:1]),
    **dict.fromkeys(["$++", "$.."], lambda tree, node: node.after()),
    **dict.fromkeys(["$--", "$,,"], lambda tree, node: node.before()),
    ".": lambda tree, node: tree.starting_in(node.end, node.end + 1),
    "..": lambda tree, node: tree.starting_in(node.end, len(tree.words)),
    ",": _ending_before,
    ",,": lambda tree, node: (n for n in tree.starting_in(0, node.start) if n.end <= node.start),
    "==": lambda tree, node: [node],
    "<=": lambda tree, node: [node, *node.children],
    ":": lambda tree, node: tree.nodes,
}
