"""Defines a triple as plain data, and the rules that shorten its subject and object."""

from typing import NamedTuple

from ...structures.nodes import Node
from ...structures.trees import Extent
from ..phrases.syntax import CONJUNCTIONS, DEFINITE, NOMINALS, Syntax, word_set

# Runs of the sentence's words. A string is a word that is only implied.
Part = tuple[Extent | str, ...]

_ASIDES = frozenset({",", ":", "PRN", "-LRB-"})
_CLAUSAL = frozenset({"SBAR", "VP", "S", "RRC"})
_MODIFIERS = _CLAUSAL | {"PP", "ADJP", "ADVP"}
# A phrase with one of these is false without its modifiers: "the tallest tower in Ohio".
_RESTRICTED = word_set(
    """no any every all each only first second third last same few fewer those anyone anything
    everyone everything nothing none nobody one half"""
)


class Triple(NamedTuple):
    """Holds a subject, relation and object. `events` index its verbs, outermost first."""

    subject: Part
    relation: Part
    object: Extent
    score: float
    events: tuple[int, ...] = ()


def shortened(syntax: Syntax, phrase: Node, is_whole: bool = False) -> tuple[Extent, list[Node]]:
    """Return a noun phrase without its non-essential modifiers, and those modifiers.

    A phrase with "of" stays. With `is_whole`, only an aside after a comma or bracket goes.
    """
    pending, start = [phrase], phrase.start
    while pending:
        node = pending.pop()
        if node.start > start and syntax.tags[node.start - 1] not in ("IN", "TO"):
            is_cut = node.label in _ASIDES and not _belongs(syntax, node, pending)
            if node.label in _MODIFIERS and not (is_whole or _is_content(syntax, node)):
                is_whole = _is_restricted(syntax, start, node.start)
                is_cut = not is_whole
            if is_cut:
                return syntax.trimmed(start, node.start), [node, *reversed(pending)]
        if node.label == "PP" or _has_modifiers(syntax, node):
            pending += reversed(node.children)
    return syntax.trimmed(start, phrase.end), []


def short_subject(syntax: Syntax, phrase: Node) -> Extent:
    """Return a subject without its asides, and without its relative clause if it is definite."""
    whole, _ = shortened(syntax, phrase, is_whole=True)
    if syntax.words[phrase.start] in DEFINITE or syntax.tags[phrase.start] == "NNP":
        short, modifiers = shortened(syntax, phrase)
        if modifiers and modifiers[0].label in ("SBAR", "VP"):
            return short
    return whole


def phrase_at(syntax: Syntax, extent: Extent) -> Node:
    """Return the node over some words, or a new one where the tree has none."""
    start, end = syntax.trimmed(*extent)
    nodes = syntax.cover(start, end)
    if len(nodes) == 1:
        return nodes[0]
    is_preposition = nodes[0].label in ("IN", "TO") and nodes[-1].label in NOMINALS
    is_nominal = nodes[0].parent and nodes[0].parent.label in NOMINALS
    label = "PP" if is_preposition else "NP" if is_nominal else "X"
    return Node(start, end, label, nodes[0].parent, children=nodes)


def _has_modifiers(syntax: Syntax, node: Node) -> bool:
    """Tell whether a node is a noun phrase with phrases after its noun."""
    if node.label != "NP" or node.child(CONJUNCTIONS):
        return False
    first, last = node.children[0], node.children[-1]
    return (first.label == "NP" and syntax.tags[first.end - 1] != "POS") or last.label == "PRN"


def _is_restricted(syntax: Syntax, start: int, end: int) -> bool:
    tags = syntax.tags[start:end]
    return "JJS" in tags or "RBS" in tags or not _RESTRICTED.isdisjoint(syntax.words[start:end])


def _is_content(syntax: Syntax, modifier: Node) -> bool:
    """Tell whether a modifier completes its noun, as in "a plan to sell" and "$5 per share"."""
    first = modifier.start
    is_clause = modifier.label in _CLAUSAL and syntax.tags[first] in ("IN", "TO")
    is_relative = modifier.children and modifier.children[0].label == "WHPP"
    return (is_clause and not is_relative) or syntax.words[first] in (
        "of",
        "per",
        "than",
        "ago",
        "old",
    )


def _belongs(syntax: Syntax, mark: Node, rest: list[Node]) -> bool:
    """Tell whether a comma is inside a place or date, like "Monroe, Conn." or "May 3, 1990"."""
    if mark.label != "," or not rest or rest[-1].label != "NP":
        return False
    tags = syntax.tags[mark.start - 1], *syntax.tags[rest[-1].start : rest[-1].end]
    return len(tags) <= 4 and all(tag in ("NNP", "CD") for tag in tags)
