"""Ties a misspelt sentence to the sentence that was meant, and moves analyses between the two."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise

from .frames import Frame
from .merging import Merge
from .trees import UNLABELLED, Bracket, Tree

# The treebank's tag for a part of a word that was written apart.
_WORD_PART = "GW"


class Spelling:
    """Aligns a sentence's `written` words with its corrected `words`.

    `intended` has a correction for each written word. Words that were run together are intended as
    one string with a space. A split word is intended in its first part, and its other parts as "".
    """

    def __init__(self, written: tuple[str, ...], intended: Sequence[str] = ()) -> None:
        self.written = self.intended = self.words = written
        self.is_reshaped = False
        if intended:
            self.intended = tuple(intended)
            pairs = zip(written, intended, strict=True)
            self._parts = [[new] if new == old else new.split() for old, new in pairs]
            self.words = tuple(chain.from_iterable(self._parts))
            self.is_reshaped = any(len(part) != 1 for part in self._parts)

    def position(self, written: int) -> int:
        """Return where a written word is among `words`. Of several, the longest stands for it."""
        if not self.is_reshaped:
            return written
        lengths = list(map(len, self._parts[written]))
        start = sum(map(len, self._parts[:written]))
        return start + lengths.index(max(lengths)) if lengths else start - 1

    def written_tree(self, tree: Tree) -> Tree:
        """Move a tree from `words` onto the written words."""
        if not self.is_reshaped:
            return tree
        merge, edges = self._alignment()
        tree, tags = merge.tree(tree), list[str]()
        for tag, (start, end) in zip(tree.tags, pairwise(edges), strict=True):
            tags += [tag, *[tag if tag == UNLABELLED else _WORD_PART] * (end - start - 1)]
        return tree.remapped(tags, lambda old: Bracket(edges[old.start], edges[old.end], old.label))

    def written_frames(self, frames: Sequence[Frame]) -> Sequence[Frame]:
        """Move frames from `words` onto the written words."""
        if not self.is_reshaped:
            return frames
        merge, edges = self._alignment()
        return [
            replace(frame.moved(edges.__getitem__), predicate=edges[frame.predicate])
            for frame in merge.frames(frames)
        ]

    def _alignment(self) -> tuple[Merge, list[int]]:
        """Group `words` by written word, and return where the groups begin and end in writing."""
        kept = [at for at, part in enumerate(self._parts) if part]
        starts = accumulate((len(self._parts[at]) for at in kept[:-1]), initial=0)
        return Merge(self.words, list(starts)), [*kept, len(self.written)]
