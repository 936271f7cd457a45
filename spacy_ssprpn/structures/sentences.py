"""Defines a tokenised sentence with whatever analyses it has."""

from dataclasses import dataclass

from .frames import Frame
from .trees import Tree


@dataclass(frozen=True)
class Sentence:
    """Holds words with their tree and frames. A layer that is `None` has not been annotated.

    `frames=()` means that there is no predicate. `all_predicates` is false where words without
    a frame may be predicates all the same.
    """

    words: tuple[str, ...]
    tree: Tree | None = None
    frames: tuple[Frame, ...] | None = None
    all_predicates: bool = True

    def __len__(self) -> int:
        return len(self.words)
