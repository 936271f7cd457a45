"""Defines a constituency tree as a flat list of brackets, so that nothing recurses over it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

UNLABELLED = "X"

Extent = tuple[int, int]


class Bracket(NamedTuple):
    start: int
    end: int
    label: str


@dataclass(frozen=True)
class Tree:
    """Holds a POS tag for each word, and the phrases in pre-order, without POS nodes or TOP.

    A unary chain is a run of brackets with the same extent, outermost first. Where they are
    known, `functions` and `probabilities` have one entry a bracket.
    """

    tags: tuple[str, ...]
    brackets: tuple[Bracket, ...]
    functions: tuple[tuple[str, ...], ...] | None = None
    probabilities: tuple[float, ...] | None = field(default=None, compare=False)

    @classmethod
    def unlabelled(cls, length: int, extents: Iterable[Extent]) -> "Tree":
        """Make a tree of `X` nodes. The root is added if `extents` lacks it."""
        brackets = (Bracket(start, end, UNLABELLED) for start, end in {*extents, (0, length)})
        return cls((UNLABELLED,) * length, pre_order(brackets))

    def __len__(self) -> int:
        return len(self.tags)

    def remapped(self, tags: Sequence[str], move: Callable[[Bracket], Bracket | None]) -> "Tree":
        """Return the tree over new words. `move` gives each new bracket, or None to drop it."""
        moved = {k: new for k, old in enumerate(self.brackets) if (new := move(old))}
        return Tree(
            tuple(tags),
            tuple(moved.values()),
            self.functions and tuple(self.functions[k] for k in moved),
            self.probabilities and tuple(self.probabilities[k] for k in moved),
        )

    def chains(self) -> dict[Extent, tuple[str, ...]]:
        """Return the labels over each extent, outermost first, in pre-order."""
        chains: dict[Extent, tuple[str, ...]] = {}
        for start, end, label in self.brackets:
            chains[start, end] = (*chains.get((start, end), ()), label)
        return chains

    def parents(self) -> list[int | None]:
        """Return for each bracket the index of the bracket directly above it."""
        parents: list[int | None] = []
        open_brackets: list[int] = []
        for index, bracket in enumerate(self.brackets):
            while open_brackets and self.brackets[open_brackets[-1]].end <= bracket.start:
                open_brackets.pop()
            parents.append(open_brackets[-1] if open_brackets else None)
            open_brackets.append(index)
        return parents


def pre_order(brackets: Iterable[Bracket]) -> tuple[Bracket, ...]:
    """Sort nested brackets. The sort is stable, so unary chains keep their order."""
    return tuple(sorted(brackets, key=lambda bracket: (bracket.start, -bracket.end)))


def right_binarise(length: int, extents: Iterable[Extent]) -> set[Extent]:
    """Return the multi-word extents of the tree in which (a b c) has become (a (b c))."""
    ends_from: dict[int, list[int]] = {}
    for start, end in {*extents, (0, length)}:
        ends_from.setdefault(start, []).append(end)
    binary = set()
    pending = [(0, length)]
    while pending:
        start, end = pending.pop()
        if end - start > 1:
            binary.add((start, end))
            split = max((k for k in ends_from.get(start, ()) if k < end), default=start + 1)
            pending += [(start, split), (split, end)]
    return binary
