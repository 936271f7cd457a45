"""Defines all that ADUT asks of the labeller that it wraps, which is called its base."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from ..structures.frames import Frame, Query, RoleLabeller, ScoredFrame


@runtime_checkable
class Base(RoleLabeller, Protocol):
    """Defines the interface of a labeller that ADUT wraps. A subclass needs `name` and `label`."""

    name: str
    # A base that gives bare labels cannot tell where it is unsure.
    gives_probabilities: bool = True

    def is_undescribed(self, roleset: str) -> bool:
        """Tell whether only the base has learnt this sense, so that no lexicon knows its roles."""
        return False

    def finish(self, query: Query, frames: Sequence[Frame]) -> tuple[Frame, ...]:
        """Make any last changes to a sentence's frames, once their roles are chosen."""
        return tuple(frames)


class _PlainBase(Base):
    def __init__(self, labeller: RoleLabeller) -> None:
        self.labeller = labeller
        self.name = getattr(labeller, "name", type(labeller).__name__)

    def label(self, queries: Sequence[Query]) -> list[list[ScoredFrame]]:
        return self.labeller.label(queries)


def as_base(labeller: RoleLabeller) -> Base:
    """Return the labeller as a `Base`, even if it has no more than `label`."""
    return labeller if isinstance(labeller, Base) else _PlainBase(labeller)
