"""Computes a pretrained encoder's span scores and word classes once for all of a run's PCFGs."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from safetensors.torch import load_file, save_file
from spacy.util import minibatch
from torch import Tensor
from torch.nn.functional import normalize

from ....files import atomic_path, file_digest
from ....pipeline.encoders.pretrained import load_pretrained
from ....pipeline.encoders.transformer import TransformerEncoder
from ...fingerprints import fingerprint
from ...fitting.batches import chart_cells, map_by_length
from ...sections import Section
from ...text.lines import Line
from ..base import TeacherContext
from .attention import read_attention

_CLUSTERED_SENTENCES = 2000
_CLUSTERING_ROUNDS = 12


class AttentionSettings(Section):
    name: str
    depth: PositiveInt = 9  # the last of the three layers that are read
    weight: PositiveFloat = 8.0  # of the span scores in parsing
    training_weight: NonNegativeFloat = 0.0
    classes: list[PositiveInt] = []  # the sizes of the clusterings
    speed: PositiveFloat = 1500  # words a second on one core, for the budget

    def source_digest(self) -> str:
        return "".join(map(file_digest, sorted(filter(Path.is_file, Path(self.name).glob("*")))))


class Hints(NamedTuple):
    """Holds a pretrained encoder's span scores and word clusters, which guide a PCFG."""

    spans: np.ndarray  # (n + 1)² scores a sentence, by start and end
    classes: np.ndarray  # [clusterings, words]


class HintStore:
    """Caches `Hints` beside the teachers' folders, and loads the encoder only for new sentences."""

    def __init__(self, settings: AttentionSettings, context: TeacherContext) -> None:
        self.settings, self.text, self.device = settings, context.text, context.device
        read = (settings.name, settings.source_digest(), settings.depth, settings.classes)
        key = fingerprint(read, self.text.stats.digest, self.text.is_mirrored)
        self.folder = context.folder.parent / f"encoder-{key}"

    def hints(self, lines: Iterable[Line]) -> Hints:
        parts = [self._stored(chunk) for chunk in minibatch(lines, 1000)]
        spans, classes = (torch.cat([part[name] for part in parts], -1) for name in Hints._fields)
        return Hints(spans.numpy(), classes.numpy())

    def _stored(self, lines: Sequence[Line]) -> dict[str, Tensor]:
        path = self.folder / f"{fingerprint([line.tokens for line in lines])}.safetensors"
        if not path.exists():
            spans, vectors = self._read(lines)
            classes = torch.empty(len(self.settings.classes), len(vectors), dtype=torch.int32)
            if self.settings.classes:
                standard = _standardised(vectors, self._clusters)
                for number, row in enumerate(classes):
                    row.copy_((standard @ self._clusters[str(number)].T).argmax(1))
            _save({"spans": spans.half(), "classes": classes}, path)
        return load_file(path)

    def _read(self, lines: Sequence[Line]) -> tuple[Tensor, Tensor]:
        """Return the span scores and the word vectors of the lines, end to end."""
        lengths, encoder = list(map(len, lines)), self._encoder

        def read(indices: list[int]) -> list[list[Tensor]]:
            batch = [lines[index] for index in indices]
            spans, vectors = read_attention(encoder, batch, self.text.is_mirrored)
            return list(map(list, zip(spans.flatten(1).cpu(), vectors.cpu(), strict=True)))

        found = map_by_length(read, lengths, chart_cells(self.device) // 2)
        spans, vectors = [], []
        for n, pair in zip(lengths, found, strict=True):
            spans.append(pair[0] if pair else torch.zeros((n + 1) ** 2))
            vectors.append(pair[1] if pair else torch.zeros(n, encoder.width))
        return torch.cat(spans), torch.cat(vectors)

    @cached_property
    def _encoder(self) -> TransformerEncoder:
        # A teacher's seed must not depend on whether another has done the reading.
        with torch.random.fork_rng(devices=[]):
            encoder = load_pretrained(self.settings.name, self.settings.depth).frozen_copy()
        return encoder.to(self.device)

    @cached_property
    def _clusters(self) -> dict[str, Tensor]:
        path, count = self.folder / "clusters.safetensors", self.text.stats.sentences
        if not path.exists():
            sample = [self.text[k] for k in range(0, count, 1 + count // _CLUSTERED_SENTENCES)]
            _, vectors = self._read(sample)
            found = {"mean": vectors.mean(0), "spread": vectors.std(0) + 1e-6}
            vectors = _standardised(vectors, found)
            for number, size in enumerate(self.settings.classes):
                found[str(number)] = spherical_k_means(vectors, size)
            _save(found, path)
        return load_file(path)


def spherical_k_means(vectors: Tensor, count: int) -> Tensor:
    """Cluster unit vectors [n, width], and return at most `count` unit centres."""
    order = torch.randperm(len(vectors), generator=torch.Generator().manual_seed(0))
    centres = vectors[order[:count]]
    for _ in range(_CLUSTERING_ROUNDS):
        nearest = (vectors @ centres.T).argmax(1)
        centres = normalize(torch.zeros_like(centres).index_add_(0, nearest, vectors))
    return centres


def _standardised(vectors: Tensor, clusters: dict[str, Tensor]) -> Tensor:
    return normalize((vectors - clusters["mean"]) / clusters["spread"])


def _save(tensors: dict[str, Tensor], path: Path) -> None:
    with atomic_path(path) as scratch:
        save_file(tensors, scratch)
