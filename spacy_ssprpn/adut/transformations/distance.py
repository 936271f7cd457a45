"""Brings a predicate together with arguments that a list, a chain or a relative keeps away."""

from collections.abc import Iterator
from itertools import pairwise

from ...structures.nodes import Node
from ..phrases import is_coordination
from ..variants import Target, Variant
from .clauses import clause_of, sentence_of

_SEPARATORS = frozenset({",", ":", "CC", "CONJP", "SYM"})
_BEFORE_VERBS = frozenset({"MD", "TO", "RB", "ADVP"})


def keep_one_conjunct(target: Target) -> Iterator[Variant]:
    """Keep one conjunct of a list: "You shall not use, copy or sell it" gives "... not copy it"."""
    clause = clause_of(target)
    dropped = {
        position
        for parent, own in pairwise(target.path)
        if parent.label == "VP" and parent.start >= clause.start and is_coordination(parent)
        for node in _beside(own, parent)
        for position in node.positions
    }
    if dropped:
        yield sentence_of(target, [i for i in clause.positions if i not in dropped])


def _beside(own: Node, listing: Node) -> list[Node]:
    """Return what is to go from a list: its other conjuncts, and the words between them."""
    conjuncts: list[list[Node]] = [[]]
    for child in listing.children:
        if child.label not in _SEPARATORS:
            conjuncts[-1].append(child)
        elif conjuncts[-1]:
            conjuncts.append([])
    verbal = [each for each in conjuncts if any(map(_is_verbal, each))]
    if len(verbal) < 2 or not any(own in each for each in verbal):
        return []
    last = verbal[-1]
    start = next(node.start for node in listing.children if node.label not in _BEFORE_VERBS)
    # A parser may close the object of a long list inside its last conjunct.
    if len(verbal) > 2 and all(each[-1].end - each[0].start == 1 for each in verbal[:-1]):
        last = [part for node in last for part in (node.children if node.label == "VP" else [node])]
    end = max((n.end for n in last if _is_verbal(n) or n.label == "PRT"), default=last[-1].end)
    kept = next(each for each in verbal if own in each)
    return [
        Node(node.start, min(node.end, end), node.label)
        for node in listing.children
        if start <= node.start < end and node not in kept
    ]


def _is_verbal(node: Node) -> bool:
    return node.label.startswith(("VB", "VP"))


def shorten_chain(target: Target) -> Iterator[Variant]:
    """Keep only the last infinitive: "Ann vowed to try to sing" gives "Ann vowed to sing"."""
    clause = clause_of(target)
    infinitives = [
        node
        for node in target.path
        if node.label == "VP" and node.children[0].label == "TO" and node.start > clause.start
    ]
    if len(infinitives) > 1:
        before = range(clause.start, infinitives[0].start)
        yield sentence_of(target, [*before, *infinitives[-1].positions])


def fill_gap(target: Target) -> Iterator[Variant]:
    """Make a relative clause a sentence: "the book that Ann read" gives "Ann read the book"."""
    path = target.path
    for phrase, relative, body in zip(path[-3::-1], path[-2::-1], path[::-1], strict=False):
        noun = phrase.children[0]
        if phrase.label == noun.label == "NP" and relative.label in ("SBAR", "VP"):
            if pieces := _with_noun(target.predicate, noun, relative, body):
                yield target.rewritten([*pieces, "."])
            return


def _with_noun(predicate: int, noun: Node, relative: Node, body: Node) -> list[int | str]:
    opening = relative.children[0]
    if relative.label == "VP":
        is_reduced = opening.label in ("VBN", "VBG", "ADVP")
        return [*noun.positions, "was", *relative.positions] if is_reduced else []
    is_plain = opening is body or (opening.label == "WHNP" and len(opening.positions) == 1)
    if body.label != "S" or not is_plain:
        return []
    if not any(child.label == "NP" for child in body.children):
        is_finite = all(node.label != "TO" for node in body.children[0].children)
        return [*noun.positions, *body.positions] if is_finite else []
    stranded = (n.end for n in body.walk() if n.label == "PP" and len(n.positions) == 1)
    gap = next(stranded, predicate + 1)
    return [*range(body.start, gap), *noun.positions, *range(gap, body.end)]
