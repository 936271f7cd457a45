"""Moves trees and frames onto a sentence in which neighbouring words have become one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from .frames import Frame
from .trees import Bracket, Extent, Tree


class Merge:
    """Maps analyses onto merged words. Each group of `words` begins at a position in `starts`."""

    def __init__(self, words: Sequence[str], starts: Sequence[int]) -> None:
        self._words, self.groups = words, list(pairwise([*starts, len(words)]))
        self._new = [k for k, (start, end) in enumerate(self.groups) for _ in range(start, end)]

    def tree(self, tree: Tree) -> Tree:
        """Return the tree without the phrases that begin or end inside a group."""

        def move(old: Bracket) -> Bracket | None:
            return Bracket(*self._moved(*old[:2]), old.label) if self._fits(*old[:2]) else None

        return tree.remapped([tree.tags[self.head(*each)] for each in self.groups], move)

    def frames(self, frames: Sequence[Frame]) -> tuple[Frame, ...]:
        """Return the frames over groups. A group keeps the frame with the most arguments left."""
        moved = sorted(map(self._frame, frames), key=lambda frame: len(frame.arguments))
        kept = {frame.predicate: frame for frame in moved}
        return tuple(kept[predicate] for predicate in sorted(kept))

    def head(self, start: int, end: int) -> int:
        """Return the last word with a letter or digit, which heads most names and noun chunks."""
        return max(range(start, end), key=lambda k: (any(map(str.isalnum, self._words[k])), k))

    def _frame(self, frame: Frame) -> Frame:
        """Grow each argument to whole groups, but not into the predicate or another argument."""
        predicate = self._new[frame.predicate]
        particles = sorted({self._new[index] for index in frame.particles} - {predicate})
        taken = {predicate, *particles}
        arguments = []
        for argument in frame.arguments:
            start, end = self._moved(argument.start, argument.end)
            start, end = start + (start in taken), end - (end - 1 in taken)
            if start < end:
                arguments.append(argument._replace(start=start, end=end))
                taken.add(end - 1)
        return replace(
            frame, predicate=predicate, arguments=tuple(arguments), particles=tuple(particles)
        )

    def _moved(self, start: int, end: int) -> Extent:
        return self._new[start], self._new[end - 1] + 1

    def _fits(self, start: int, end: int) -> bool:
        first, last = self.groups[self._new[start]], self.groups[self._new[end - 1]]
        return (first[0], last[1]) == (start, end)
