"""Defines the parts that a pattern is built from.

A matcher takes a node and the bindings so far, and returns the bindings of each way to match.
A binding pairs a name with its node, or a variable such as `%x` with its text.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import regex

from ...structures.nodes import Node
from ..readers.penn import split_label
from .relations import Relation
from .trees import SearchTree

Bindings = frozenset[tuple[str, Any]]
Matcher = Callable[[SearchTree, Node, Bindings], Collection[Bindings]]
# If a node's label fits, this gives the label and the groups that a regular expression found.
LabelTest = Callable[[SearchTree, Node], Sequence[str | None] | None]


def any_label(tree: SearchTree, node: Node) -> Sequence[str]:
    """Let every node pass, as `__` does."""
    return (node.label,)


def label_is(wanted: str, basic: bool) -> LabelTest:
    """Return a test for a word or label. A phrase may have function tags beyond those wanted."""
    category, *functions = wanted.split("-")

    def test(tree: SearchTree, node: Node) -> Sequence[str] | None:
        if functions and node.label == category:
            return (wanted,) if set(functions) <= set(tree.functions(node)) else None
        fits = wanted in tree.spellings(node) or (basic and wanted == category_of(node))
        return (wanted,) if fits else None

    return test


def label_contains(expression: regex.Pattern[str], basic: bool) -> LabelTest:
    """Return the test that searches a label, or only its category if `basic` is true."""

    def test(tree: SearchTree, node: Node) -> Sequence[str | None] | None:
        labels = (category_of(node),) if basic else tree.spellings(node)
        found = next(filter(None, map(expression.search, labels)), None)
        return found and (found[0], *found.groups())

    return test


def category_of(node: Node) -> str:
    """Return a node's label without function tags and indices. `-LRB-` and words stay whole."""
    is_whole = node.label.startswith("-") or not node.children
    return node.label if is_whole else split_label(node.label)[0]


def labelled(tests: Sequence[LabelTest], groups: Sequence[tuple[int, str]]) -> Matcher:
    """Match a node that passes any test, and bind the numbered groups to their variables."""

    def match(tree: SearchTree, node: Node, bindings: Bindings) -> Collection[Bindings]:
        for test in tests:
            if found := test(tree, node):
                break
        else:
            return ()
        for number, variable in groups:
            text = found[min(number, len(found) - 1)]
            if dict(bindings).get(variable, text) != text:
                return ()
            bindings |= {(variable, text)}
        return (bindings,)

    return match


def like_named(name: str, key: Callable[[Node], object]) -> Matcher:
    """Match a node that has the same `key` as the named one."""

    def match(tree: SearchTree, node: Node, bindings: Bindings) -> Collection[Bindings]:
        other = dict(bindings).get(name)
        return (bindings,) if other and key(other) == key(node) else ()

    return match


def named(name: str, matcher: Matcher) -> Matcher:
    """Match as `matcher` does, and bind the name to the node."""
    return lambda tree, node, bindings: [
        found | {(name, node)} for found in matcher(tree, node, bindings)
    ]


def related_to(
    relation: Relation, target: Matcher, used: Collection[str], used_later: Collection[str]
) -> Matcher:
    """Match a node that stands in the relation to a node that `target` matches.

    `used` holds the names in `target`, and `used_later` those that the rest of the pattern needs.
    No other name can matter, so `target` is tried once at a node for each value of those, and a
    chain of relations takes quadratic time instead of exponential.
    """

    def match(tree: SearchTree, node: Node, bindings: Bindings) -> Collection[Bindings]:
        given = frozenset(pair for pair in bindings if pair[0] in used)
        known = tree.memo.setdefault((match, given), {})
        ways: set[Bindings] = set()
        for other in relation(tree, node):
            if other not in known:
                known[other] = target(tree, other, given)
            for found in known[other]:
                if not used_later:
                    return (bindings,)
                ways.add(bindings.union(pair for pair in found if pair[0] in used_later))
        return ways

    return match


def all_of(matchers: Sequence[Matcher]) -> Matcher:
    """Match where all the matchers do, each with the bindings of those before it."""

    def match(tree: SearchTree, node: Node, bindings: Bindings) -> Collection[Bindings]:
        ways: Collection[Bindings] = (bindings,)
        for matcher in matchers:
            if not (ways := {found for way in ways for found in matcher(tree, node, way)}):
                break
        return ways

    return match if len(matchers) > 1 else matchers[0]


def any_of(matchers: Sequence[Matcher]) -> Matcher:
    """Match in each way that any of the matchers does."""
    if len(matchers) == 1:
        return matchers[0]
    return lambda tree, node, bindings: {
        found for matcher in matchers for found in matcher(tree, node, bindings)
    }


def absent(matcher: Matcher) -> Matcher:
    """Match where `matcher` does not."""
    return lambda tree, node, bindings: () if matcher(tree, node, bindings) else (bindings,)


def optionally(matcher: Matcher) -> Matcher:
    """Match as `matcher` does where it can, and elsewhere without binding anything."""
    return lambda tree, node, bindings: matcher(tree, node, bindings) or (bindings,)
