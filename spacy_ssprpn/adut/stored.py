"""The bases that the config of `adut_srl` can name."""

from collections.abc import Sequence
from typing import Any

from spacy import registry

from ..pipeline.components.weights import Weights
from ..pipeline.labeller.model import Labeller
from ..structures.frames import Frame, Query, RoleLabeller, ScoredFrame
from .bases import BioLabeller, CombinedLabeller, members
from .protocol import Base


class StoredLabeller(Weights[Labeller], Base):
    name = "role_labeller"

    def label(self, queries: Sequence[Query]) -> list[list[ScoredFrame]]:
        return self.ready().label(queries)

    def finish(self, query: Query, frames: Sequence[Frame]) -> tuple[Frame, ...]:
        return self.get().finish(query, frames)

    def is_undescribed(self, roleset: str) -> bool:
        return self.get().rolesets.is_undescribed(roleset)


@registry.misc("spacy_ssprpn.Labeller.v1")
def stored_labeller(path: str | None = None) -> StoredLabeller:
    """The bundled labeller, or a trained one from a folder or saved pipeline."""
    return StoredLabeller(Labeller, path)


@registry.misc("spacy_ssprpn.BioLabeller.v1")
def bio_labeller(tagger: Any) -> BioLabeller:
    """`tagger` is a function from words to BIO tags, or an AllenNLP predictor."""
    return BioLabeller(getattr(tagger, "predict_tokenized", tagger))


@registry.misc("spacy_ssprpn.CombinedLabeller.v1")
def combined_labeller(bases: dict[str, Any]) -> CombinedLabeller:
    """Saving sorts a config's keys, so the order is that of the names."""
    return CombinedLabeller([bases[name] for name in sorted(bases)])


def stored_parts(base: RoleLabeller) -> list[StoredLabeller]:
    """The labellers in `base` whose weights are saved with the pipeline."""
    return [member for member in members(base) if isinstance(member, StoredLabeller)]
