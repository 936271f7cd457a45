"""These rules cut a sentence at its best phrase boundaries. The tree need not have labels."""

import math
from collections.abc import Sequence

from ...structures.nodes import Node
from ...structures.trees import Extent
from .syntax import Syntax

_LEADING_TAGS = frozenset({"DT", "IN", "TO", "CC", "MD", "PRP$", "POS", "WDT", "WP", "$"})
_CLAUSE_OPENERS = frozenset({"S", "SBAR", "SINV", "SBARQ", "CC", "CONJP"})
_CLOSING = frozenset(",.;:!?)]}”'%，。；：！？、") | {"''"}
_OPENING = frozenset("([{“‘") | {"``"}
# For scale: a piece costs 1 to 2, and so does a cut between two phrases.
_INSIDE_A_WORD = 20.0


def cut_into_pieces(
    syntax: Syntax, offsets: Sequence[Extent], limit: int, words: Extent
) -> list[Extent]:
    """Cut `words` into runs of at most `limit` characters, so that the cuts cost the least.

    `offsets` are each word's characters. A single word over the limit is a piece of its own.
    """
    first, last = words
    if first < last and offsets[last - 1][1] - offsets[first][0] <= limit:
        return [words]
    cuts = {first: 0.0} | {at: _cut_cost(syntax, offsets, at) for at in range(first + 1, last)}
    best = {first: (0.0, first)}  # for each end: the least cost, and the last piece's start
    for end in range(first + 1, last + 1):
        options: list[tuple[float, int]] = []
        for start in reversed(range(first, end)):
            length = offsets[end - 1][1] - offsets[start][0]
            if length > limit and options:
                break
            unused = max(1 - length / limit, 0)
            options.append((best[start][0] + cuts[start] + 1 + unused**2, start))
        best[end] = min(options)
    pieces = []
    while last > first:
        pieces.append((best[last][1], last))
        last = best[last][1]
    return pieces[::-1]


def _cut_cost(syntax: Syntax, offsets: Sequence[Extent], at: int) -> float:
    """Return the cost of a cut before word `at`, which is low between large phrases."""
    before, after = syntax.words[at - 1], syntax.words[at]
    left, right = _highest(syntax.leaves[at - 1], at), _highest(syntax.leaves[at], at)
    is_joined = offsets[at - 1][1] == offsets[at][0] and before not in _CLOSING | {"—", "–"}
    cost = _INSIDE_A_WORD * (is_joined + (after in _CLOSING) + (before in _OPENING))
    if before in _CLOSING or before in ("—", "–", "--"):
        return cost + 1 / math.sqrt(_size(right.parent or right))
    cost += 0.5 + 2 / math.sqrt(_size(right.parent or right)) + bool(left.word)
    cost += 2 * (syntax.tags[at - 1] in _LEADING_TAGS) + (after == "of")
    cost += 2 * (syntax.tags[at - 1] == "PRP" and right.label in ("VP", "ADVP"))
    if right.label in _CLAUSE_OPENERS:
        return cost - 0.5
    is_mid_phrase = right.word or right.label in ("PRT", "NML") or left.label == "NML"
    return cost + 3 * bool(is_mid_phrase) + 2 * ((left.label, right.label) == ("ADVP", "VP"))


def _highest(node: Node, edge: int) -> Node:
    while node.parent and edge in node.parent.extent:
        node = node.parent
    return node


def _size(node: Node) -> int:
    return node.end - node.start
