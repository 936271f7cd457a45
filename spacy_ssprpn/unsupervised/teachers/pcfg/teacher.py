"""The neural PCFG teacher, steered by chunks and by the boundary model.

Left to itself, so small a grammar often settles on one branching direction for every sentence.
Weights on spans that no such tree can collect keep it from that.
"""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveInt
from spacy import registry
from torch import Tensor

from ....training.loop import Schedule, fit
from ...batches import training_batches
from ...lines import Line
from ...sections import Section, Training
from ..base import Parse, Teacher, TeacherContext, parse_by_chart
from ..boundary.teacher import Edges, breaks_of
from ..vocabulary import TeacherVocabulary
from .chunker import Chunker
from .network import Pcfg

_CHUNKER_BATCHES, _CHUNKER_BATCH_SIZE = 120, 256


class Guides:
    """Log weights of spans, [lines, n + 1, n + 1], for lines of one length."""

    def __init__(
        self, context: TeacherContext, vocabulary: TeacherVocabulary, boundary_epochs: int
    ) -> None:
        self.vocabulary, self.edges = vocabulary, Edges(context, vocabulary, boundary_epochs)
        self.usual_end = np.log(context.text.stats.break_rate)
        batches = training_batches(
            context.text.lengths, _CHUNKER_BATCH_SIZE, (context.seed,), equal=True
        )
        sample = map(context.text.fetch, batches[:_CHUNKER_BATCHES])
        self.chunker = Chunker(len(vocabulary), [(vocabulary.ids(b), breaks_of(b)) for b in sample])

    def for_training(self, lines: Sequence[Line], weight: float) -> np.ndarray:
        """Reward chunks and spans between breaks; punish an end that is less likely than usual."""
        breaks = breaks_of(lines)
        doubt = (self.edges.log_probabilities(lines)[1] - self.usual_end).clip(-4, 0)[:, None, :]
        chunks = self.chunker.chart(self.vocabulary.ids(lines), breaks) & (doubt > np.log(0.55))
        return weight * (chunks + doubt) + (breaks[:, :, None] & breaks[:, None, :])

    def for_parsing(self, lines: Sequence[Line]) -> np.ndarray:
        """Add the boundary model, and punish a span that holds a break but ends at none."""
        breaks = breaks_of(lines)
        opens, closes, passed = breaks[:, :, None], breaks[:, None, :], breaks.cumsum(1)
        adrift = (passed[:, None, :] > passed[:, :, None]) & ~opens & ~closes
        return 0.5 * (self.edges.chart(lines, 0.5) + (opens & closes)) - 2 * adrift


class PcfgTeacher(Section, Teacher):
    leans_right: ClassVar[bool] = True
    nonterminals: PositiveInt = 96
    width: PositiveInt = 64
    vocabulary_size: PositiveInt = 4000
    max_length: PositiveInt = 30
    guide_weight: NonNegativeFloat = 1.5
    boundary_epochs: PositiveInt = 3
    training: Training = Training(epochs=3, rate=3e-3, batch_size=16)

    def train(self, context: TeacherContext) -> Parse:
        vocabulary = TeacherVocabulary(context.text, self.vocabulary_size)
        grammar = Pcfg(len(vocabulary), self.nonterminals, self.width)
        grammar.start_from(vocabulary.vectors(self.width), vocabulary.counts)
        guides = Guides(context, vocabulary, self.boundary_epochs)
        size = self.training.batch_size

        def inputs(lines: Sequence[Line], bonus: np.ndarray) -> tuple[Tensor, Tensor]:
            words = torch.from_numpy(vocabulary.ids(lines)).to(context.device)
            return words, torch.from_numpy(bonus).to(context.device, torch.float)

        def batches(epoch: int) -> list[np.ndarray]:
            seed = (context.seed, epoch)
            return training_batches(context.text.lengths, size, seed, self.max_length, equal=True)

        def loss(batch: np.ndarray) -> Tensor:
            lines = context.text.fetch(batch)
            bonus = guides.for_training(lines, self.guide_weight)
            return -grammar(*inputs(lines, bonus)).sum() / size

        def marginals(lines: list[Line]) -> np.ndarray:
            return grammar.span_marginals(*inputs(lines, guides.for_parsing(lines))).cpu().numpy()

        schedule = Schedule(
            self.training.epochs,
            self.training.rate,
            warm_up=0.0,
            final_share=0.25,
            weight_decay=0.0,
            betas=(0.75, 0.999),
            max_norm=3.0,
            bfloat16=False,
            seed=context.seed,
        )
        checkpoint = context.folder / "grammar.safetensors"
        fit(grammar.to(context.device), batches, loss, schedule, checkpoint, title=context.name)
        grammar.requires_grad_(False)
        return parse_by_chart(marginals)


registry.misc.register("spacy_ssprpn.PcfgTeacher.v1", func=PcfgTeacher)
