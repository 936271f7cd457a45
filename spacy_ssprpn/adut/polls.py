"""What the base said about one predicate, in its sentence and in each variant."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..structures.frames import ScoredFrame
from .combination import Vote
from .variants import Target

Words = tuple[str, ...]


@dataclass(slots=True)
class Poll:
    """`passed_over` holds (transformation, words, why) for the variants that had no vote.

    A frame that reached the gate has a `target`, in the sentence's first analysis, and the names
    of the transformations that were `tried`. `trust` is the pooling's in the base, in log-odds.
    """

    original: ScoredFrame
    votes: list[Vote] = field(default_factory=list)
    passed_over: list[tuple[str, Words, str]] = field(default_factory=list)
    target: Target | None = None
    tried: Sequence[str] = ()
    trust: float = 0.0
