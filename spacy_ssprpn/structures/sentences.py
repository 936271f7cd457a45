"""A tokenised sentence with whatever analyses it has."""

from dataclasses import dataclass

from .frames import Frame
from .trees import Tree


@dataclass(frozen=True)
class Sentence:
    """`None` means not annotated; `frames=()` means annotated, with no predicate.

    `all_predicates` is false where words without a frame may be predicates all the same.
    """

    words: tuple[str, ...]
    tree: Tree | None = None
    frames: tuple[Frame, ...] | None = None
    all_predicates: bool = True

    def __len__(self) -> int:
        return len(self.words)
