"""Tregex's relations, each as a function from a node to the nodes that it is related to.

Most are `nltk.tgrep`'s under another spelling. Those of heads and chains, which it lacks, are here.
"""

import re
import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache

from nltk.tgrep import ancestors, tgrep_compile

from .nodes import SearchNode, head_child

Relation = Callable[[SearchNode], list[SearchNode]]
NodeTest = Callable[[SearchNode], bool]

_IN_TGREP = re.compile(r"<<?[,:]?|>[,:]?|>>:?|[<>]-?[1-9]\d*|[<>]-|\$(\.\.?|,,?)?|\.\.?|,,?")
_SPELLINGS = {"$+": "$.", "$++": "$..", "$-": "$,", "$--": "$,,", "<`": "<-", ">`": ">-"}
_SPELLINGS |= {"<'": "<-", ">'": ">-", "<<'": "<<-", "<<`": "<<-", ">>'": ">>-", ">>`": ">>-"}
# tgrep's own take equal subtrees for the same node.
_INVERSES = {">>,": "<<,", ">>-": "<<-", ">#": "<#", ">>#": "<<#"}


@lru_cache(maxsize=256)
def relation(operator: str) -> Relation | None:
    """None if there is no such operator."""
    operator = _SPELLINGS.get(operator, operator)
    if operator in _INVERSES:
        downward = relation(_INVERSES[operator])
        return downward and _inverse(downward)
    if operator in _OWN:
        return _OWN[operator]
    if operator == "<<-":
        return _from_tgrep("<<'")
    return _from_tgrep(operator) if _IN_TGREP.fullmatch(operator) else None


def chain(step: Relation, passable: NodeTest) -> Relation:
    """`A <+(VP) B`: one step or more, through nodes that pass the test."""

    def related(node: SearchNode) -> list[SearchNode]:
        found = {id(other): other for other in step(node)}
        pending = list(found.values())
        while pending:
            if passable(middle := pending.pop()):
                new = [other for other in step(middle) if id(other) not in found]
                found.update((id(other), other) for other in new)
                pending += new
        return list(found.values())

    return related


def whole_tree(node: SearchNode) -> list[SearchNode]:
    return list(node.root().subtrees())


def _from_tgrep(operator: str) -> Relation:
    """tgrep asks a macro about each related node, and this one notes them all and accepts none."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # NLTK uses pyparsing's old names
        holds = tgrep_compile(f"@ other *; * {operator} @other")

    def related(node: SearchNode) -> list[SearchNode]:
        found: list[SearchNode] = []
        holds(node, {"other": lambda other, *_: found.append(other)})
        return found

    return related


def _inverse(downward: Relation) -> Relation:
    return lambda node: [
        above for above in ancestors(node) if any(below is node for below in downward(above))
    ]


def _heads(node: SearchNode) -> Iterator[SearchNode]:
    while (head := head_child(node)) is not None:
        yield (node := head)


_OWN: dict[str, Relation] = {
    "<#": lambda node: [head for head in [head_child(node)] if head is not None],
    "<<#": lambda node: list(_heads(node)),
    "==": lambda node: [node],
    "<=": lambda node: [node, *node],
}
