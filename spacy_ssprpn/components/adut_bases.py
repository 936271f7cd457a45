"""The bases that the config of `adut_srl` can name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

from spacy import registry

from ..adut.bases import BioLabeller, CombinedLabeller, members
from ..errors import ModelError
from ..models.base import Model
from ..models.bundled import ENGLISH
from ..models.labeller import Labeller
from ..models.storage import Folder
from ..structures.frames import Query, RoleLabeller, ScoredFrame
from .runtime import Lazy

M = TypeVar("M", bound=Model)


class StoredModel(Generic[M]):
    """Weights in a folder, read on first use: a saved pipeline brings its own copy instead."""

    def __init__(self, model_class: type[M], path: str | None) -> None:
        self.model_class, self.path, self.device = model_class, path, "cpu"
        self.model: Lazy[M] = Lazy(self._read)

    def _read(self) -> M:
        stem = self.model_class.file_stem
        folder = ENGLISH if self.path is None else Path(self.path)
        # A pipeline keeps the weights in the folder of its component.
        found = [*folder.glob(f"{stem}.json")] or sorted(folder.glob(f"*/{stem}.json"))
        if len(found) != 1:
            raise ModelError(
                f"{folder} holds {len(found) or 'no'} trained {stem}s. Name the folder that has "
                f"{stem}.json, or a pipeline with one such component."
            )
        return self.model_class.from_files(Folder(found[0].parent), self.device)

    def restore(self, files: dict[str, bytes]) -> None:
        self.model.value = self.model_class.from_files(files, self.device)


class StoredLabeller(StoredModel[Labeller]):
    name = "role_labeller"

    def label(self, queries: Sequence[Query]) -> list[list[ScoredFrame]]:
        return self.model.get().label(queries)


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
