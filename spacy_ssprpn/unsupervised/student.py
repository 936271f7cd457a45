"""Training a parser on trees, alone or interleaved with PRPN's language model (SS-PRPN)."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from torch import Tensor, nn

from ..models.parser import Parser
from ..structures.sentences import Sentence
from ..training.loop import Schedule, fit
from .batches import training_batches
from .sections import Training
from .teachers.prpn.network import Prpn
from .text import Text


class Treebank(Protocol):
    lengths: np.ndarray

    def fetch(self, indices: Iterable[int]) -> list[Sentence]: ...


class HeldTrees:
    """A treebank small enough for memory."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self.lengths = np.array([len(sentence) for sentence in sentences])

    def fetch(self, indices: Iterable[int]) -> list[Sentence]:
        return [self.sentences[index] for index in indices]


@dataclass(frozen=True)
class Multitask:
    """A language model on the parser's own parsing network, and the text that it reads.

    An epoch reads a new sample of `sentences`, or all of the text.
    """

    network: Prpn
    text: Text
    supervised_share: float
    sentences: int | None = None


class Batch(NamedTuple):
    supervised: bool
    indices: np.ndarray


def interleave(
    unlabelled: list[np.ndarray],
    supervised: Callable[[int], list[np.ndarray]],
    share: float,
    seed: Sequence[int],
) -> list[Batch]:
    """All the text's batches, and passes over the trees' until those are `share` of the whole."""
    wanted = math.ceil(round(len(unlabelled) * share / (1 - share), 6))
    with_trees = islice(chain.from_iterable(map(supervised, count())), wanted)
    batches = [Batch(False, b) for b in unlabelled] + [Batch(True, b) for b in with_trees]
    return [batches[k] for k in np.random.default_rng(seed).permutation(len(batches))]


def train_parser(
    parser: Parser,
    trees: Treebank,
    training: Training,
    seed: int,
    checkpoint: Path,
    title: str,
    multitask: Multitask | None = None,
) -> None:
    """An epoch is one pass over the trees, or with `multitask` one over the text."""
    size = training.batch_size

    def batches(epoch: int) -> list[Batch]:
        def supervised(turn: int) -> list[np.ndarray]:
            return training_batches(trees.lengths, size, (seed, epoch, turn + 1))

        if multitask is None:
            return [Batch(True, indices) for indices in supervised(0)]
        unlabelled = training_batches(multitask.text.lengths, size, (seed, epoch))
        if multitask.sentences:
            del unlabelled[math.ceil(multitask.sentences / size) :]
        return interleave(unlabelled, supervised, multitask.supervised_share, (seed, epoch))

    def loss(batch: Batch) -> Tensor:
        if multitask is None or batch.supervised:
            return parser.loss(trees.fetch(batch.indices))
        return multitask.network([line.tokens for line in multitask.text.fetch(batch.indices)])

    module = nn.ModuleList([parser, multitask.network] if multitask else [parser])
    schedule = Schedule(training.epochs, training.rate, seed=seed)
    fit(module, batches, loss, schedule, checkpoint, title=title)
