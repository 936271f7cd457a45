"""Trains PRPN as a language model, and reads trees from the distances that it has learned."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from spacy import registry
from torch import Tensor

from ....pipeline.encoders.base import Words
from ....pipeline.encoders.convolution import ConvolutionEncoder
from ....pipeline.encoders.vocabulary import END, PADDING, START, frequent_words
from ....pipeline.parser.distances import split_latent
from ....pipeline.parser.model import Parser
from ....structures.trees import Extent
from ....training.loop import Schedule
from ...fitting.batches import Rows, chart_cells, even_batches, map_by_length
from ...fitting.replay import fit_rows
from ...fitting.streams import on_host
from ...sections import Count, Section, Share, Training
from ...text.lines import Line
from ..base import Parse, Teacher, TeacherContext
from ..words.table import Columns, WordTable
from .network import Prpn, PrpnSettings

# Each shape of batch is a graph that a GPU must record.
_GPU_LENGTH_STEP = 4
# After this many steps, healthy distances spread as wide as the gates' resolution, and those of a
# failed seed over less than a fifth of it, so that its gates never shut.
_STEPS_TO_JUDGE, _LEAST_SPREAD = 400, 0.4
_JUDGED_SENTENCES = 300


class NumberedText:
    """Keeps a text's word numbers on the network's device, and gives its loss on a batch."""

    def __init__(self, network: Prpn, sentences: Iterable[Words]) -> None:
        table = WordTable.of(Line(tuple(words), tuple(range(len(words)))) for words in sentences)
        ids = np.array(network.encoder.vocabulary.ids(table.spellings), dtype=np.int32)[table.words]
        self.network, self.lengths = network, table.lengths
        self.columns = Columns(self.lengths, [ids], network.encoder.device)

    def batches(self, size: int, seed: Sequence[int], max_length: int | None = None) -> list[Rows]:
        step = 1 if self.network.encoder.device.type == "cpu" else _GPU_LENGTH_STEP
        return even_batches(self.lengths, size, seed, max_length, step)

    def loss(self, length: int, numbers: Tensor) -> Tensor:
        (words,) = self.columns.take(length + 1, numbers)
        beyond = torch.arange(length + 1, device=words.device) - self.columns.lengths[numbers, None]
        ids = words.long().masked_fill(beyond == 0, END).masked_fill(beyond > 0, PADDING)
        return self.network(torch.nn.functional.pad(ids, (1, 0), value=START))


class _FlatDistances(Exception):
    pass


class PrpnTeacher(Section, Teacher):
    """Trains PRPN, and starts again with a new seed up to `retries` times if it learns no trees."""

    leans_right: ClassVar[bool] = True
    training: Training
    vocabulary_size: PositiveInt = 10_000
    embedding_width: PositiveInt = 100
    width: PositiveInt = 300
    dropout: Share = 0.2
    batch_norm: bool = False
    momentum: Annotated[float, Field(ge=0, lt=1)] = 0.0
    max_length: PositiveInt = 80
    decoder: Literal["latent", "latent_unbiased"] = "latent"
    punctuation: NonNegativeFloat = 0.0  # is added to a distance's logit where a mark stood
    language_model: PrpnSettings = PrpnSettings()
    retries: Count = 8

    def train(self, context: TeacherContext) -> Parse:
        network = self.train_network(context)

        def parse(lines: Sequence[Line]) -> list[list[Extent]]:
            pauses = (self.punctuation * np.array([0, *line.breaks[1:-1]]) for line in lines)
            rows = map(np.add, _distances(network, lines), pauses)
            return [list(split_latent(row.tolist(), self.decoder)) for row in rows]

        return parse

    def train_network(self, context: TeacherContext) -> Prpn:
        """Go on with the latest attempt that has a checkpoint, and return its network."""
        names = ["prpn", *(f"prpn-retry-{number + 1}" for number in range(self.retries))]
        paths = [context.folder / f"{name}.safetensors" for name in names]
        attempt = max((k for k, path in enumerate(paths) if path.exists()), default=0)
        while True:
            try:
                return self._attempt(context, attempt, paths[attempt])
            except _FlatDistances as flat:
                print(f"{context.name} failed: {flat}; training it anew", file=sys.stderr)
                attempt += 1

    def _attempt(self, context: TeacherContext, attempt: int, checkpoint: Path) -> Prpn:
        seed, lines, training = context.seed + attempt, context.text, self.training
        torch.manual_seed(seed)
        # Punctuation is in the vocabulary for the sake of a student that starts from here.
        words = frequent_words((line.tokens for line in lines), self.vocabulary_size, 2)
        shape = self.embedding_width, self.width
        encoder = ConvolutionEncoder(
            words, *shape, dropout=self.dropout, batch_norm=self.batch_norm
        )
        head = Parser(encoder).head.distances
        network = Prpn(encoder, head, self.language_model).to(context.device)
        text = NumberedText(network, (line.words for line in lines))
        sample = [lines[k] for k in range(0, len(lines), 1 + len(lines) // _JUDGED_SENTENCES)]
        steps = 0  # at the end of the current epoch

        def batches(epoch: int) -> list[Rows]:
            nonlocal steps
            made = text.batches(training.batch_size, (seed, epoch), self.max_length)
            steps = (epoch + 1) * len(made)
            return made

        def judge() -> str:
            logits = [value for row in _distances(network, sample) for value in row]
            spread = torch.tensor(logits).sigmoid().std().item()
            if steps < _STEPS_TO_JUDGE or spread >= _LEAST_SPREAD * self.language_model.resolution:
                return f"spread of distances {spread:.3f}"
            finding = f"its distances are flat (spread {spread:.3f})"
            if attempt < self.retries:
                raise _FlatDistances(finding)
            return f"{finding}, and it has no retries left"

        schedule = Schedule(
            training.epochs,
            training.rate,
            final_share=0.2,
            weight_decay=0.0,
            betas=(self.momentum, 0.999),
            seed=seed,
        )
        fit_rows(network, batches, text.loss, schedule, checkpoint, context.name, judge)
        return network


@torch.no_grad()
def _distances(network: Prpn, lines: Sequence[Line]) -> list[list[float]]:
    """Return the logit of the distance before each word of each line."""

    def of_batch(indices: list[int]) -> list[list[float]]:
        states = network.encoder([lines[index].words for index in indices])
        return on_host(network.distances(states)[0]).tolist()

    return map_by_length(of_batch, list(map(len, lines)), chart_cells(network.encoder.device))


registry.misc.register("spacy_ssprpn.PrpnTeacher.v1", func=PrpnTeacher)
