"""Any labeller as a black box, to measure ADUT on taggers that are stronger than the plain one."""

from collections.abc import Sequence

from ...pipeline.labeller.ilp import decode_frame
from ...structures.frames import Query, ScoredFrame, pieces
from ...structures.lexicon.lemmas import lemma_of
from ..protocol import Base


class TagsOnly(Base):
    """What BIO tags would show of a base: its best frame, with no scores and no senses."""

    gives_probabilities = False

    def __init__(self, base: Base) -> None:
        self.base, self.name = base, base.name

    def label(self, queries: Sequence[Query]) -> list[list[ScoredFrame]]:
        return [list(map(_bare, frames)) for frames in self.base.label(queries)]


def _bare(scored: ScoredFrame) -> ScoredFrame:
    spans = {piece[:2]: {piece.label: 1.0} for piece in pieces(decode_frame(scored))}
    return ScoredFrame(scored.predicate, f"{lemma_of(scored.roleset)}.XX", spans)
