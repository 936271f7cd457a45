"""Trains a parser on gold trees alone, where there are many of them or there is no text."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from statistics import fmean

import torch
from pydantic import PositiveInt

from ...pipeline.encoders.base import Words
from ...pipeline.models.optimiser import multiply_in_int8
from ...pipeline.parser.model import Parser
from ...structures.sentences import Sentence
from ...training.loop import Schedule
from ...training.sources import Source
from ...training.supervised import train_models
from ..sections import Block, Count, Section, Training, resolve
from .substitution import substituted


class TreebankSettings(Section):
    encoder: Block
    training: Training
    min_trees: PositiveInt = 1000  # from this many on, `learn` leaves the teachers out
    substituted: Count = 2000  # new trees in each epoch


def treebank_parser(
    settings: TreebankSettings,
    gold: Sequence[Sentence],
    text: Iterable[Words],
    folder: Path,
    seed: int,
    device: torch.device,
) -> Parser:
    """Train a new parser, with its checkpoint in `folder`. `text` only adds to its vocabulary."""
    torch.manual_seed(seed)
    words = chain((sentence.words for sentence in gold), text)
    parser = Parser.create(resolve(settings.encoder, "treebank.encoder")(words), gold).to(device)
    multiply_in_int8(parser)

    def portion(epoch: int) -> list[Sentence]:
        return [*gold, *substituted(gold, settings.substituted, hash((seed, epoch)))]

    schedule = Schedule(settings.training.epochs, settings.training.rate, seed=seed)
    size = round(settings.training.batch_size * fmean(map(len, gold)))
    source = Source(folder.name, portion)
    train_models([parser], [source], schedule, size, folder / "parser.safetensors")
    return parser
