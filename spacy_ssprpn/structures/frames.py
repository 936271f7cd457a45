"""Defines a predicate's frame of roles, and the input and output of a role labeller."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from .trees import Extent

# Labellers score the other words of a predicate ("up" in "give it up") under this label.
PARTICLE = "C-V"
# In training data, the roleset of a verb that no lexicon lists.
UNKNOWN_ROLESET = ""


class Argument(NamedTuple):
    """Holds one contiguous span of a role. Later spans of a split role are labelled `C-…`."""

    start: int
    end: int
    label: str
    score: float = 1.0


@dataclass(frozen=True)
class Frame:
    """Holds a predicate and its arguments, which are in sentence order and leave out particles."""

    predicate: int
    roleset: str
    arguments: tuple[Argument, ...]
    particles: tuple[int, ...] = ()
    factuality: float | None = None  # the probability that the text says that it happened
    names: tuple[tuple[str, str], ...] = ()  # labels, with the names that a user gave those roles

    def moved(self, move: Callable[[int], int]) -> "Frame":
        """Return the frame with new positions. `move` maps each word boundary to its new one."""
        return Frame(
            move(self.predicate + 1) - 1,
            self.roleset,
            tuple(a._replace(start=move(a.start), end=move(a.end)) for a in self.arguments),
            tuple(map(move, self.particles)),
            self.factuality,
            self.names,
        )


def pieces(frame: Frame) -> list[Argument]:
    """List all the spans to which a labeller gives a role, particles included."""
    return [*frame.arguments, *(Argument(k, k + 1, PARTICLE) for k in frame.particles)]


class Query(NamedTuple):
    """Asks for a sentence's frames. With `predicates=None` the labeller finds the predicates.

    A parser that has read the sentence adds its `tags`, and the `states` of its encoder.
    """

    words: tuple[str, ...]
    predicates: tuple[int, ...] | None = None
    tags: tuple[str, ...] = ()
    states: Any = None


@dataclass(frozen=True)
class ScoredFrame:
    """Holds P(role | span) for a predicate's candidate spans. The remainder is P(no role)."""

    predicate: int
    roleset: str
    spans: Mapping[Extent, Mapping[str, float]]
    factuality: float | None = None

    def shifted(self, words: int) -> "ScoredFrame":
        if not words:
            return self
        spans = {(start + words, end + words): roles for (start, end), roles in self.spans.items()}
        return ScoredFrame(self.predicate + words, self.roleset, spans, self.factuality)


class RoleLabeller(Protocol):
    def label(self, queries: Sequence[Query]) -> list[list[ScoredFrame]]:
        """Return for each query a scored frame for each of its predicates, in order."""
        ...
