"""Presents a sentence as teachers see it: its words, and where punctuation stood between them."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...structures.trees import Extent
from ...structures.words import JOINERS, is_punctuation


@dataclass(frozen=True)
class Line:
    """Holds a sentence's tokens. Its length and its extents count words, without punctuation."""

    tokens: tuple[str, ...]
    positions: tuple[int, ...]  # of the words among the tokens

    @classmethod
    def of(cls, tokens: Sequence[str]) -> "Line":
        return cls(tuple(tokens), tuple(k for k, t in enumerate(tokens) if not is_punctuation(t)))

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(self.tokens[position] for position in self.positions)

    @property
    def breaks(self) -> list[bool]:
        """Return for each of the gaps 0..n whether punctuation or an end of the line is there."""
        inner = (
            after - before > 2 or (after - before == 2 and self.tokens[after - 1] not in JOINERS)
            for before, after in zip(self.positions, self.positions[1:], strict=False)
        )
        return [True, *inner, True]

    def mirrored(self) -> "Line":
        return Line.of(self.tokens[::-1])

    def over_words(self, token_extents: Iterable[Extent]) -> list[Extent]:
        """Return the multi-word extents that remain when punctuation is taken out of a tree."""
        at = self.positions
        extents = {(bisect_left(at, start), bisect_left(at, end)) for start, end in token_extents}
        return sorted((start, end) for start, end in extents if end - start > 1)

    def over_tokens(self, extents: Iterable[Extent]) -> list[Extent]:
        """Return extents over the tokens, leaving punctuation at a phrase's edge outside it."""
        return [(self.positions[start], self.positions[end - 1] + 1) for start, end in extents]


def mirror(length: int, extents: Iterable[Extent]) -> list[Extent]:
    return [(length - end, length - start) for start, end in extents]
