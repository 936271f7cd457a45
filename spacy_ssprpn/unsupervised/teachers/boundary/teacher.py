"""The punctuation-boundary teacher: a phrase starts and ends where punctuation could stand."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from pydantic import PositiveInt
from spacy import registry
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid, pad

from ....training.loop import Schedule, fit
from ...batches import training_batches
from ...lines import Line
from ...sections import Section, Share
from ..base import Parse, Teacher, TeacherContext, parse_by_chart
from ..vocabulary import TeacherVocabulary
from .network import BoundaryNetwork

_WIDTH = 64
_BATCH_SIZE = 64
_LOWEST_LOG_PROBABILITY = -9.0


def breaks_of(lines: Sequence[Line]) -> np.ndarray:
    return np.array([line.breaks for line in lines])


class Edges:
    """Trains the boundary network."""

    def __init__(self, context: TeacherContext, vocabulary: TeacherVocabulary, epochs: int) -> None:
        self.vocabulary, self.device = vocabulary, context.device
        self.network = BoundaryNetwork(len(vocabulary), _WIDTH, dropout=0.2)
        self.network.words.weight.data = 6 * vocabulary.vectors(_WIDTH)
        lengths = context.text.lengths
        fit(
            self.network.to(context.device),
            lambda epoch: training_batches(lengths, _BATCH_SIZE, (context.seed, epoch), equal=True),
            lambda batch: self._loss(context.text.fetch(batch)),
            Schedule(epochs, 4e-3, final_share=0.2, bfloat16=False, seed=context.seed),
            context.folder / "boundary.safetensors",
            title=f"{context.name}, boundaries",
        )

    @torch.no_grad()
    def log_probabilities(self, lines: Sequence[Line]) -> tuple[np.ndarray, np.ndarray]:
        """That a phrase may start, and may end, at each gap: [lines, n + 1], 0 at punctuation."""
        opens, closes = (logsigmoid(v).clamp_min(_LOWEST_LOG_PROBABILITY) for v in self._run(lines))
        free = ~breaks_of(lines)
        return pad(opens, (0, 1)).cpu().numpy() * free, pad(closes, (1, 0)).cpu().numpy() * free

    def chart(self, lines: Sequence[Line], opening_weight: float) -> np.ndarray:
        opens, closes = self.log_probabilities(lines)
        return opening_weight * opens[:, :, None] + closes[:, None, :]

    def _run(self, lines: Sequence[Line]) -> tuple[Tensor, Tensor]:
        return self.network(torch.from_numpy(self.vocabulary.ids(lines)).to(self.device))

    def _loss(self, lines: Sequence[Line]) -> Tensor:
        breaks = torch.from_numpy(breaks_of(lines)).to(self.device, torch.float)
        targets = torch.stack([breaks[:, :-1], breaks[:, 1:]])
        total = binary_cross_entropy_with_logits(
            torch.stack(self._run(lines)), targets, reduction="sum"
        )
        # A mean over the batch would count the many edges of short sentences too high.
        return total / (16 * _BATCH_SIZE)


class BoundaryTeacher(Section, Teacher):
    """An `opening_weight` under 1 trusts ends more than starts, and so leans to the right."""

    leans_right: ClassVar[bool] = True
    vocabulary_size: PositiveInt = 4000
    epochs: PositiveInt = 3
    opening_weight: Share = 0.5

    def train(self, context: TeacherContext) -> Parse:
        edges = Edges(context, TeacherVocabulary(context.text, self.vocabulary_size), self.epochs)
        return parse_by_chart(lambda lines: edges.chart(lines, self.opening_weight))


registry.misc.register("spacy_ssprpn.BoundaryTeacher.v1", func=BoundaryTeacher)
