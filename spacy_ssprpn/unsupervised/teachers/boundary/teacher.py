"""The punctuation-boundary teacher: a phrase starts and ends where punctuation could stand."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from pydantic import PositiveInt
from spacy import registry
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid, pad

from ....training.loop import Schedule
from ...batches import even_batches
from ...lines import Line
from ...replay import fit_rows
from ...sections import Section, Share
from ...turns import on_host
from ..base import Parse, ScoreSpans, Teacher, TeacherContext, parse_by_chart
from ..table import Columns, WordTable, table_of
from ..vocabulary import TeacherVocabulary, shared_vocabulary
from .network import BoundaryNetwork

_WIDTH = 64
_BATCH_SIZE = 64
_LOWEST_LOG_PROBABILITY = -9.0


class Edges:
    """Trains the boundary network."""

    def __init__(self, context: TeacherContext, vocabulary: TeacherVocabulary, epochs: int) -> None:
        self.vocabulary, self.device = vocabulary, context.device
        self.network = BoundaryNetwork(len(vocabulary), _WIDTH, dropout=0.2)
        self.network.words.weight.data = 6 * vocabulary.vectors(_WIDTH)
        table = table_of(context.text)
        columns = [vocabulary.ids(table), table.opens, table.closes]
        sentences = Columns(table.lengths, columns, context.device)

        def loss(length: int, numbers: Tensor) -> Tensor:
            words, *breaks = sentences.take(length, numbers)
            total = binary_cross_entropy_with_logits(
                torch.stack(self.network(words)), torch.stack(breaks).float(), reduction="sum"
            )
            # A mean over the batch would count the many edges of short sentences too high.
            return total / (16 * _BATCH_SIZE)

        fit_rows(
            self.network.to(context.device),
            lambda epoch: even_batches(table.lengths, _BATCH_SIZE, (context.seed, epoch)),
            loss,
            Schedule(epochs, 4e-3, final_share=0.2, bfloat16=False, seed=context.seed),
            context.folder / "boundary.safetensors",
            f"{context.name}, boundaries",
        )

    def log_probabilities(self, table: WordTable) -> tuple[np.ndarray, np.ndarray]:
        """That a phrase may start, and may end, with each word: 0 beside punctuation."""
        opens, closes = self.guesses(table)
        return opens * ~table.opens, closes * ~table.closes

    @torch.no_grad()
    def guesses(self, table: WordTable) -> np.ndarray:
        """The same, [2, words], from the words alone."""
        ids = torch.from_numpy(self.vocabulary.ids(table)).to(self.device)
        logits = torch.empty(2, len(ids), device=self.device)
        for batch in table.by_length():
            places = torch.from_numpy(batch).to(self.device)
            logits[:, places] = torch.stack(self.network(ids[places]))
        return on_host(logsigmoid(logits).clamp_min(_LOWEST_LOG_PROBABILITY))


def edge_chart(first: Tensor, last: Tensor) -> Tensor:
    """[sentences, n + 1, n + 1]: the sum of what a span's first and last word score."""
    return pad(first, (0, 1))[:, :, None] + pad(last, (1, 0))[:, None, :]


class BoundaryTeacher(Section, Teacher):
    """An `opening_weight` under 1 trusts ends more than starts, and so leans to the right."""

    leans_right: ClassVar[bool] = True
    vocabulary_size: PositiveInt = 4000
    epochs: PositiveInt = 3
    opening_weight: Share = 0.5

    def train(self, context: TeacherContext) -> Parse:
        vocabulary = shared_vocabulary(table_of(context.text), self.vocabulary_size)
        edges = Edges(context, vocabulary, self.epochs)

        def prepare(table: WordTable, lines: Sequence[Line]) -> ScoreSpans:
            opens, closes = edges.log_probabilities(table)
            words = Columns(table.lengths, [self.opening_weight * opens, closes], context.device)
            return lambda length, numbers: edge_chart(*words.take(length, numbers))

        return parse_by_chart(prepare, context.device)


registry.misc.register("spacy_ssprpn.BoundaryTeacher.v1", func=BoundaryTeacher)
