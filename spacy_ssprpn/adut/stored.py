"""The bases that the config of `adut_srl` can name."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from spacy import registry

from ..errors import ModelError
from ..pipeline.components.weights import Weights
from ..pipeline.encoders.base import Encoder
from ..pipeline.labeller.decode import KnownTags
from ..pipeline.labeller.model import Labeller
from ..pipeline.models.base import Model
from ..pipeline.models.bundled import ENGLISH
from ..pipeline.models.states import KnownStates
from ..structures.frames import Frame, Query, RoleLabeller, ScoredFrame
from .bases import BioLabeller, CombinedLabeller, members
from .protocol import Base

M = TypeVar("M", bound=Model)


class StoredModel(Weights[M]):
    """Weights in a folder, or the bundled ones. A saved pipeline brings its own copy instead."""

    def __init__(self, model_class: type[M], path: str | None) -> None:
        super().__init__(model_class, partial(_find_model, model_class.file_stem, path))
        self.path = path


def _find_model(stem: str, path: str | None) -> Path:
    folder = ENGLISH if path is None else Path(path)
    # A pipeline keeps the weights in the folder of its component.
    found = [*folder.glob(f"{stem}.json")] or sorted(folder.glob(f"*/{stem}.json"))
    if len(found) != 1:
        raise ModelError(
            f"{folder} holds {len(found) or 'no'} trained {stem}s. Name the folder that has "
            f"{stem}.json, or a pipeline with one such component."
        )
    return found[0].parent


class StoredLabeller(StoredModel[Labeller], Base):
    name = "role_labeller"

    def label(self, queries: Sequence[Query]) -> list[list[ScoredFrame]]:
        return self.ready().label(queries)

    def finish(self, query: Query, frames: Sequence[Frame]) -> tuple[Frame, ...]:
        return self.get().finish(query, frames)

    def is_undescribed(self, roleset: str) -> bool:
        return self.get().rolesets.is_undescribed(roleset)


class PrimedLabeller(Base):
    """A stored labeller, with the states and tags that the parser has already given."""

    name = StoredLabeller.name

    def __init__(self, stored: StoredLabeller, known: KnownStates, tags: KnownTags) -> None:
        self._labeller, self._known, self._tags = stored.ready(), known, tags

    def label(self, queries: Sequence[Query]) -> list[list[ScoredFrame]]:
        return self._labeller.label(queries, self._known, self._tags)

    def finish(self, query: Query, frames: Sequence[Frame]) -> tuple[Frame, ...]:
        return self._labeller.finish(query, frames)

    def is_undescribed(self, roleset: str) -> bool:
        return self._labeller.rolesets.is_undescribed(roleset)


def primed(base: Base, encoder: Encoder, known: KnownStates, tags: KnownTags) -> Base:
    """`base`, with each of its labellers on `encoder` spared the sentences in `known`."""
    if isinstance(base, CombinedLabeller):
        return CombinedLabeller([primed(member, encoder, known, tags) for member in base.bases])
    if isinstance(base, StoredLabeller) and base.ready().encoder is encoder:
        return PrimedLabeller(base, known, tags)
    return base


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
