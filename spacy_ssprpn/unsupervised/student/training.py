"""Builds the student, and trains it on trees alone or interleaved with PRPN's language model.

With the language model, which shares its parsing network, the student is SS-PRPN.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from ...errors import SettingError
from ...pipeline.encoders.convolution import ConvolutionEncoder
from ...pipeline.layers.basic import Array
from ...pipeline.models.optimiser import multiply_in_int8
from ...pipeline.parser.model import Parser
from ...structures.sentences import Sentence
from ...structures.trees import UNLABELLED
from ...training.loop import Schedule
from ..fitting.batches import Rows, training_batches
from ..fitting.replay import fit_rows
from ..records import Records
from ..sections import Block, Section, Share, Training, resolve
from ..teachers.prpn.network import Prpn, PrpnSettings
from ..teachers.prpn.teacher import NumberedText
from ..text.corpus import Text

Decoder = Literal["chart", "gap", "latent", "latent_unbiased"]
Fraction = Annotated[float, Field(gt=0, lt=1)]


class StudentTraining(Training):
    epochs: PositiveInt | Fraction  # type: ignore[assignment]


class StudentSettings(Section):
    encoder: Block
    training: StudentTraining
    decoder: Decoder = "chart"
    alpha: Share = 0.5
    span_weight: NonNegativeFloat = 1.0
    distance_weight: PositiveFloat = 0.5
    language_model: PrpnSettings | None = None
    supervised_share: Fraction = 0.2  # of the batches; the others train the language model
    warm_start: str | None = None
    rounds: PositiveInt = 1


@dataclass
class Student:
    """Holds a parser and, for SS-PRPN, the language model that goes on learning from `text`."""

    parser: Parser
    text: Text
    language_model: Prpn | None = None
    supervised_share: float = 1.0
    key: str = ""  # the fingerprint of its training

    @classmethod
    def untrained(cls, settings: StudentSettings, text: Text, binary: bool = True) -> "Student":
        """Build a student. Unless its trees are to be `binary`, it learns which spans to keep."""
        encoder = resolve(settings.encoder, "student.encoder")(line.tokens for line in text)
        chosen = settings.model_dump(include={"decoder", "alpha", "distance_weight", "span_weight"})
        parser = Parser(encoder, [] if binary else [[UNLABELLED]], **chosen)
        if settings.language_model is None and settings.warm_start is None:
            return cls(parser, text)
        if settings.language_model is None or not isinstance(encoder, ConvolutionEncoder):
            raise SettingError(
                "student.warm_start needs a student.language_model, and that needs the "
                "ConvolutionEncoder, which cannot see the word to be predicted."
            )
        network = Prpn(encoder, parser.head.distances, settings.language_model)
        return cls(parser, text, network, settings.supervised_share)

    def networks(self) -> nn.ModuleList:
        return nn.ModuleList(filter(None, (self.parser, self.language_model)))

    def train(
        self,
        trees: Sequence[Sentence] | Records[Sentence],
        training: Training,
        seed: int,
        checkpoint: Path,
        title: str,
        sentences: int | None = None,
    ) -> None:
        """Train on the trees. With a language model, an epoch is the text or `sentences` of it."""
        size, lengths = training.batch_size, np.fromiter(map(len, trees), dtype=np.int16)
        network = self.language_model
        text = NumberedText(network, (line.tokens for line in self.text)) if network else None

        def part(shuffled: list[Rows]) -> list[Rows]:
            return shuffled[: math.ceil(len(shuffled) * training.epochs)]

        def batches(epoch: int) -> list[Rows]:
            def supervised(turn: int) -> list[Rows]:
                return training_batches(lengths, size, (seed, epoch, turn + 1))

            if text is None:
                return part(supervised(0))
            unlabelled = part(text.batches(size, (seed, epoch)))
            unlabelled = unlabelled[: sentences and math.ceil(sentences / size)]
            return interleave(unlabelled, supervised, self.supervised_share, (seed, epoch))

        def loss(length: int | None, numbers: Array) -> Tensor:
            if text and length:
                return text.loss(length, numbers)
            return self.parser.loss([trees[number] for number in numbers])

        multiply_in_int8(self.parser)
        schedule = Schedule(math.ceil(training.epochs), training.rate, seed=seed)
        fit_rows(self.networks(), batches, loss, schedule, checkpoint, title)


def interleave(
    unlabelled: list[Rows],
    supervised: Callable[[int], list[Rows]],
    share: float,
    seed: Sequence[int],
) -> list[Rows]:
    """Mix batches of raw text with batches of trees, repeated until they are `share` of all."""
    wanted = math.ceil(round(len(unlabelled) * share / (1 - share), 6))
    batches = [*unlabelled, *islice(chain.from_iterable(map(supervised, count())), wanted)]
    return [batches[k] for k in np.random.default_rng(seed).permutation(len(batches))]
