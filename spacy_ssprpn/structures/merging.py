"""Moving trees and frames onto a sentence in which neighbouring words have become one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from .frames import Frame
from .trees import Bracket, Extent, Tree


class Merge:
    """Whatever lay inside a merged word goes. What crosses one gives None."""

    def __init__(self, words: Sequence[str], edges: Sequence[int]) -> None:
        self._words, self._groups = words, list(pairwise(edges))
        self._new = [k for k, (start, end) in enumerate(self._groups) for _ in range(start, end)]

    @classmethod
    def between(cls, old: Sequence[str], new: Sequence[str]) -> "Merge | None":
        """None unless each new word is a run of old ones, white space aside."""
        old_bare, new_bare = (["".join(word.split()) for word in words] for words in (old, new))
        edge_at = {at: k for k, at in enumerate(accumulate(map(len, old_bare), initial=0))}
        offsets = list(accumulate(map(len, new_bare), initial=0))
        if "".join(old_bare) != "".join(new_bare) or not edge_at.keys() >= set(offsets):
            return None
        return cls(old, [edge_at[at] for at in offsets])

    def tree(self, tree: Tree) -> Tree | None:
        if any(self._crosses(start, end) for start, end, _ in tree.brackets):
            return None

        def move(old: Bracket) -> Bracket | None:
            return Bracket(*self._moved(*old[:2]), old.label) if self._fits(*old[:2]) else None

        return tree.remapped([tree.tags[self._last_word(*each)] for each in self._groups], move)

    def frames(self, frames: Sequence[Frame]) -> tuple[Frame, ...] | None:
        """Of several predicates in one word, the last with the most arguments left stays."""
        moved = []
        for frame in frames:
            if (new := self._frame(frame)) is None:
                return None
            moved.append(new)
        kept = {each.predicate: each for each in sorted(moved, key=lambda f: len(f.arguments))}
        return tuple(kept[predicate] for predicate in sorted(kept))

    def _frame(self, frame: Frame) -> Frame | None:
        """An argument inside a merged word grows to all of it, unless the predicate is there."""
        predicate = self._new[frame.predicate]
        particles = sorted({self._new[index] for index in frame.particles} - {predicate})
        arguments = []
        for argument in frame.arguments:
            if self._crosses(argument.start, argument.end):
                return None
            start, end = self._moved(argument.start, argument.end)
            if start != predicate and start not in particles:
                arguments.append(argument._replace(start=start, end=end))
        if any(left.end > right.start for left, right in pairwise(arguments)):
            return None
        return replace(
            frame, predicate=predicate, arguments=tuple(arguments), particles=tuple(particles)
        )

    def _moved(self, start: int, end: int) -> Extent:
        return self._new[start], self._new[end - 1] + 1

    def _fits(self, start: int, end: int) -> bool:
        first, last = self._groups[self._new[start]], self._groups[self._new[end - 1]]
        return (first[0], last[1]) == (start, end)

    def _crosses(self, start: int, end: int) -> bool:
        return self._new[start] != self._new[end - 1] and not self._fits(start, end)

    def _last_word(self, start: int, end: int) -> int:
        """The last with a letter or digit, which is the head of most names and noun chunks."""
        return max(range(start, end), key=lambda k: (any(map(str.isalnum, self._words[k])), k))
