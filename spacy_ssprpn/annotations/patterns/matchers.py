"""The parts that a pattern is built from.

A matcher takes a node and the nodes named so far, and yields the names of each way to match.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

from .nodes import SearchNode
from .relations import Relation

Names = Mapping[str, SearchNode]
Matcher = Callable[[SearchNode, Names], Iterator[Names]]


def tested(test: Callable[[SearchNode, Names], bool]) -> Matcher:
    return lambda node, names: iter([names] if test(node, names) else [])


def related_to(relation: Relation, matcher: Matcher) -> Matcher:
    def match(node: SearchNode, names: Names) -> Iterator[Names]:
        # Ways that name no node are all alike. Yielding each would make failure exponential.
        is_new = True
        for other in relation(node):
            for found in matcher(other, names):
                if found is not names or is_new:
                    yield found
                is_new &= found is not names

    return match


def all_of(matchers: Sequence[Matcher]) -> Matcher:
    def match(node: SearchNode, names: Names) -> Iterator[Names]:
        pending = [matchers[0](node, names)]
        while pending:
            found = next(pending[-1], None)
            if found is None:
                pending.pop()
            elif len(pending) == len(matchers):
                yield found
            else:
                pending.append(matchers[len(pending)](node, found))

    return match if len(matchers) > 1 else matchers[0]


def any_of(matchers: Sequence[Matcher]) -> Matcher:
    if len(matchers) == 1:
        return matchers[0]
    return related_to(
        lambda node: [node], lambda node, names: (n for m in matchers for n in m(node, names))
    )


def absent(matcher: Matcher) -> Matcher:
    return tested(lambda node, names: next(matcher(node, names), None) is None)


def optionally(matcher: Matcher) -> Matcher:
    return any_of([matcher, absent(matcher)])
