"""Log weights of spans that steer a grammar: from punctuation, chunks and the boundary model."""

from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from ...batches import even_batches
from ..base import TeacherContext
from ..boundary.teacher import Edges, edge_chart
from ..pairs import shared_pairs
from ..table import WordTable, table_of
from ..vocabulary import TeacherVocabulary
from .chunker import Chunker

_CHUNKER_BATCHES, _CHUNKER_BATCH_SIZE = 120, 256


class Cues(NamedTuple):
    """What is known of each word, [sentences, n]."""

    closes: Tensor  # punctuation or the sentence's end follows
    ends_chunk: Tensor
    cohesion: Tensor  # with the next word
    as_first: Tensor  # the boundary model's log probabilities
    as_last: Tensor


class Guides:
    """The weights are [sentences, n + 1, n + 1], by start and end."""

    def __init__(
        self, context: TeacherContext, vocabulary: TeacherVocabulary, boundary_epochs: int
    ) -> None:
        self.vocabulary, self.edges = vocabulary, Edges(context, vocabulary, boundary_epochs)
        self.usual_end = log(context.text.stats.break_rate)
        self.pairs = shared_pairs(table_of(context.text))
        self.chunker = _shared_chunker(table_of(context.text), vocabulary)

    def cues(self, table: WordTable) -> list[np.ndarray]:
        """The columns of `Cues`, for all the table's words."""
        ids, ends_chunk = self.vocabulary.ids(table), np.empty_like(table.closes)
        for places in table.by_length():
            ends_chunk[places] = self.chunker.ends(ids[places], _breaks(table, places))
        cohesion = self.pairs.cohesion(table)
        return [table.closes, ends_chunk, cohesion, *self.edges.log_probabilities(table)]

    def for_training(self, cues: Cues, weight: float) -> Tensor:
        """Reward chunks and spans between breaks; punish an end that is less likely than usual."""
        doubt = pad((cues.as_last - self.usual_end).clamp(-4, 0), (1, 0))[:, None, :]
        chunks = _between(cues.ends_chunk) & ~_holds(cues.ends_chunk) & (doubt > log(0.55))
        return weight * (chunks + doubt) + _between(cues.closes)

    def for_parsing(self, cues: Cues) -> Tensor:
        """[2, ...]: as a left and as a right child. Trees should split where words cohere least."""
        first, last, cohesion = cues.as_first, cues.as_last, cues.cohesion
        before = pad((0.3 * cohesion + 0.3 * last)[:, :-1], (1, 0))
        after = 1.1 * last - 0.45 * cohesion + 0.25 * pad(first[:, 1:], (0, 1))
        after[:, -1] += 0.65
        either = edge_chart(-before, after) + 0.8 * _between(cues.closes)
        gaps = torch.arange(either.shape[1], device=either.device)
        widths = (gaps - gaps[:, None]).clamp_min(1).log()
        return torch.stack([either, either + pad(0.45 * first, (0, 1))[:, :, None] - 0.75 * widths])


def _gaps(marked: Tensor) -> Tensor:
    """From marks after words to marks in the gaps 0..n. The first gap always has one."""
    return pad(marked, (1, 0), value=True)


def _between(marked: Tensor) -> Tensor:
    return _gaps(marked)[:, :, None] & _gaps(marked)[:, None, :]


def _holds(marked: Tensor) -> Tensor:
    """Whether a span has a mark between two of its words."""
    gaps = _gaps(marked).int()
    passed = gaps.cumsum(1)
    return (passed - gaps)[:, None, :] > passed[:, :, None]


def _breaks(table: WordTable, places: np.ndarray) -> np.ndarray:
    return np.pad(table.closes[places], ((0, 0), (1, 0)), constant_values=True)


@lru_cache(maxsize=4)
def _shared_chunker(table: WordTable, vocabulary: TeacherVocabulary) -> Chunker:
    ids, batches = vocabulary.ids(table), even_batches(table.lengths, _CHUNKER_BATCH_SIZE, (0,))
    sample = [table.places(rows.numbers) for rows in batches[:_CHUNKER_BATCHES]]
    return Chunker(len(vocabulary), [(ids[places], _breaks(table, places)) for places in sample])
