"""Training a parser on trees, alone or interleaved with PRPN's language model (SS-PRPN)."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path
from typing import Protocol

import numpy as np
from torch import Tensor, nn

from ..pipeline.layers.basic import Array
from ..pipeline.models.optimiser import multiply_in_int8
from ..pipeline.parser.model import Parser
from ..structures.sentences import Sentence
from ..training.loop import Schedule
from .batches import Rows, training_batches
from .replay import fit_rows
from .sections import Training
from .teachers.prpn.network import Prpn
from .teachers.prpn.numbered import NumberedText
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


def interleave(
    unlabelled: list[Rows],
    supervised: Callable[[int], list[Rows]],
    share: float,
    seed: Sequence[int],
) -> list[Rows]:
    """All the text's batches, and passes over the trees' until those are `share` of the whole."""
    wanted = math.ceil(round(len(unlabelled) * share / (1 - share), 6))
    batches = [*unlabelled, *islice(chain.from_iterable(map(supervised, count())), wanted)]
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
    text = None
    if multitask:
        text = NumberedText(multitask.network, (line.tokens for line in multitask.text))

    def part(shuffled: list[Rows]) -> list[Rows]:
        return shuffled[: math.ceil(len(shuffled) * training.epochs)]

    def batches(epoch: int) -> list[Rows]:
        def supervised(turn: int) -> list[Rows]:
            drawn = training_batches(trees.lengths, size, (seed, epoch, turn + 1))
            return [Rows(None, numbers) for numbers in drawn]

        if multitask is None or text is None:
            return part(supervised(0))
        unlabelled = part(text.batches(size, (seed, epoch)))
        if multitask.sentences:
            del unlabelled[math.ceil(multitask.sentences / size) :]
        return interleave(unlabelled, supervised, multitask.supervised_share, (seed, epoch))

    def loss(length: int | None, numbers: Array) -> Tensor:
        return text.loss(length, numbers) if text and length else parser.loss(trees.fetch(numbers))

    module = nn.ModuleList([parser, multitask.network] if multitask else [parser])
    multiply_in_int8(parser)
    schedule = Schedule(math.ceil(training.epochs), training.rate, seed=seed)
    fit_rows(module, batches, loss, schedule, checkpoint, title)
