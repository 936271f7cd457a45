"""Learns from punctuation which words tend to open and to close a phrase, and parses by that."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from pydantic import PositiveInt
from spacy import registry
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, linear, logsigmoid, pad

from ...pipeline.layers.basic import Dropout
from ...training.loop import Schedule
from ..fitting.batches import even_batches
from ..fitting.replay import fit_rows
from ..fitting.streams import on_host
from ..sections import Section, Share
from ..text.lines import Line
from .base import Parse, ScoreSpans, Teacher, TeacherContext, parse_by_chart
from .words.table import Columns, WordTable, table_of
from .words.vocabulary import TeacherVocabulary, shared_vocabulary

_WIDTH, _WINDOW = 64, 3
_BATCH_SIZE = 64
_LOWEST_LOG_PROBABILITY = -9.0


class BoundaryNetwork(nn.Module):
    """Predicts whether a phrase starts or ends at a word, from the words inside that edge alone."""

    def __init__(self, vocabulary_size: int, width: int, dropout: float) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary_size, width)
        self.dropout = Dropout(dropout)
        self.opens, self.closes = (
            nn.Sequential(nn.Conv1d(width, width, _WINDOW), nn.ReLU(), nn.Conv1d(width, 1, 1))
            for _ in range(2)
        )

    def forward(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """Return logits, each [batch, n], that punctuation stands before and after each word."""
        embedded = self.dropout(self.words(words))
        opens = _convolve(self.opens, pad(embedded, (0, 0, 0, _WINDOW - 1)))
        return opens, _convolve(self.closes, pad(embedded, (0, 0, _WINDOW - 1, 0)))


def _convolve(layers: nn.Sequential, padded: Tensor) -> Tensor:
    """Apply the convolutions as matrix products, which need no new plan for each shape."""
    first, first_bias, second, second_bias = layers.parameters()
    hidden = linear(padded.unfold(1, _WINDOW, 1).flatten(2), first.flatten(1), first_bias)
    return linear(hidden.relu(), second.flatten(1), second_bias).squeeze(2)


class Edges:
    """Trains the boundary network on a text, and scores words as the edges of phrases."""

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
        """Return the log probabilities that a phrase may start, and may end, with each word."""
        opens, closes = self.guesses(table)
        return opens * ~table.opens, closes * ~table.closes

    @torch.no_grad()
    def guesses(self, table: WordTable) -> np.ndarray:
        """Return those log probabilities, [2, words], without looking at the punctuation."""
        ids = torch.from_numpy(self.vocabulary.ids(table)).to(self.device)
        logits = torch.empty(2, len(ids), device=self.device)
        for batch in table.by_length():
            places = torch.from_numpy(batch).to(self.device)
            logits[:, places] = torch.stack(self.network(ids[places]))
        return on_host(logsigmoid(logits).clamp_min(_LOWEST_LOG_PROBABILITY))


def edge_chart(first: Tensor, last: Tensor) -> Tensor:
    """Sum the scores of the first and last word of each span into [sentences, n + 1, n + 1]."""
    return pad(first, (0, 1))[:, :, None] + pad(last, (1, 0))[:, None, :]


class BoundaryTeacher(Section, Teacher):
    """Parses by likely phrase starts and ends. `opening_weight` under 1 favours right branching."""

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
