"""Weighs spans by punctuation, chunks and the boundary model, to steer a grammar."""

from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from ...fitting.batches import even_batches
from ..base import TeacherContext
from ..boundary import Edges, edge_chart
from ..words.pairs import shared_pairs
from ..words.table import WordTable, table_of
from ..words.vocabulary import TeacherVocabulary
from .chunker import Chunker

_CHUNKER_BATCHES, _CHUNKER_BATCH_SIZE = 120, 256
_SELDOM = 0.55  # of the usual rate of punctuation


class Cues(NamedTuple):
    """Holds each word's evidence of phrase boundaries. Every field is [sentences, n]."""

    closes: Tensor  # punctuation or the sentence's end follows
    ends_chunk: Tensor
    ends_run: Tensor  # false between two content words
    cohesion: Tensor  # with the next word
    as_first: Tensor  # the boundary model's log probabilities
    as_last: Tensor


class Guides:
    """Gathers the `Cues` of words. Content words are those after which punctuation may stand."""

    def __init__(
        self, context: TeacherContext, vocabulary: TeacherVocabulary, boundary_epochs: int
    ) -> None:
        self.vocabulary, self.edges = vocabulary, Edges(context, vocabulary, boundary_epochs)
        self.usual_end = log(context.text.stats.break_rate)
        text = table_of(context.text)
        self.pairs, self.chunker = shared_pairs(text), _shared_chunker(text, vocabulary)
        ids, size = vocabulary.ids(text), len(vocabulary)
        ends = np.bincount(ids, np.exp(self.edges.guesses(text)[1] - self.usual_end), size)
        self.is_content = (ends + 1) / (np.bincount(ids, minlength=size) + 1) > _SELDOM

    def cues(self, table: WordTable) -> list[np.ndarray]:
        """Return the fields of `Cues` for all the table's words."""
        ids, ends_chunk = self.vocabulary.ids(table), np.empty_like(table.closes)
        for places in table.by_length():
            ends_chunk[places] = self.chunker.ends(ids[places], _breaks(table, places))
        content = self.is_content[ids]
        ends_run = table.closes | ~(content & np.roll(content, -1))
        cohesion = self.pairs.cohesion(table)
        return [table.closes, ends_chunk, ends_run, cohesion, *self.edges.log_probabilities(table)]

    def for_training(self, cues: Cues, weight: float, run_share: float) -> Tensor:
        """Return the log weights of spans in training, [sentences, n + 1, n + 1].

        They reward chunks, runs of content words and spans between breaks. They punish an unlikely
        end, and a span that cuts a run, or that holds a break but ends at none.
        """
        doubt = pad((cues.as_last - self.usual_end).clamp(-4, 0), (1, 0))[:, None, :]
        chunks = _between(cues.ends_chunk) & ~_holds(cues.ends_chunk) & (doubt > log(_SELDOM))
        whole, several = _between(cues.ends_run), _holds(cues.ends_run)
        runs = 1.3 * (whole & ~several) - 0.9 * (several & ~whole)
        free = ~_gaps(cues.closes)
        adrift = _holds(cues.closes) & free[:, :, None] & free[:, None, :]
        flat = (1 - run_share) * chunks + run_share * runs
        return weight * (flat + doubt) + _between(cues.closes) - 2 * adrift


def for_parsing(cues: Cues) -> Tensor:
    """Return the log weights of spans as left and as right children, [2, sentences, n + 1, n + 1].

    Phrases should end where punctuation could stand and words cohere least. Grammars that train
    under such weights do worse.
    """
    first, last, cohesion = cues.as_first, cues.as_last, cues.cohesion
    before = pad((0.3 * cohesion + 0.3 * last)[:, :-1], (1, 0))
    after = 1.1 * last - 0.45 * cohesion + 0.25 * pad(first[:, 1:], (0, 1))
    after[:, -1] += 0.65
    either = edge_chart(-before, after) + 0.8 * _between(cues.closes)
    gaps = torch.arange(either.shape[1], device=either.device)
    widths = (gaps - gaps[:, None]).clamp_min(1).log()
    return torch.stack([either, either + pad(0.45 * first, (0, 1))[:, :, None] - 0.75 * widths])


def _gaps(marked: Tensor) -> Tensor:
    """Turn marks after words into marks in the gaps 0..n. The first gap always has one."""
    return pad(marked, (1, 0), value=True)


def _between(marked: Tensor) -> Tensor:
    return _gaps(marked)[:, :, None] & _gaps(marked)[:, None, :]


def _holds(marked: Tensor) -> Tensor:
    """Return for each span whether it has a mark between two of its words."""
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
