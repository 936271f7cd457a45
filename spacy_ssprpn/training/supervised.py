"""Trains parsers and labellers on annotated sentences, together if they share an encoder."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ..files import digest
from ..pipeline.encoders.base import Encoder
from ..pipeline.layers.basic import to_device
from ..pipeline.layers.device import is_accelerator
from ..pipeline.models.base import Model, Targets
from ..pipeline.models.batching import TRAINING_WORDS, length_batches
from ..structures.sentences import Sentence
from .augment import augment
from .loop import Schedule, fit
from .sources import Source

_MOST_BATCH_WORDS = 8000
_ENOUGH_STEPS = 1500


class PreparedBatch(NamedTuple):
    inputs: list[Any]  # for each distinct encoder
    targets: list[Targets | None]  # for each model


def shuffled_batches(
    sentences: Sequence[Sentence], batch_words: int, chance: random.Random
) -> list[list[Sentence]]:
    """Return batches of roughly like length, which differ from call to call."""
    blurred = [len(sentence) * chance.uniform(0.85, 1.15) + 2 for sentence in sentences]
    batches = [[sentences[k] for k in batch] for batch in length_batches(blurred, batch_words)]
    chance.shuffle(batches)
    return batches


def prepare_batch(models: Sequence[Model], sentences: Sequence[Sentence]) -> PreparedBatch:
    words = [sentence.words for sentence in sentences]
    inputs = [encoder.prepare(words) for encoder in _encoders(models)]
    return PreparedBatch(inputs, [model.targets(sentences) for model in models])


def joint_loss(models: Sequence[Model], batch: PreparedBatch) -> Tensor:
    """Return the sum of the models' losses, with one pass of each distinct encoder."""
    states = {
        encoder: encoder.run(to_device(inputs, encoder.device))
        for encoder, inputs in zip(_encoders(models), batch.inputs, strict=True)
    }
    pairs = zip(models, batch.targets, strict=True)
    return torch.stack([m.loss_against(targets, states[m.encoder]) for m, targets in pairs]).sum()


def train_models(
    models: Sequence[Model],
    sources: Sequence[Source],
    schedule: Schedule,
    batch_words: int | None = None,
    checkpoint: Path | None = None,
    report: Callable[[], str] | None = None,
) -> None:
    """Train the models in place. Each epoch mixes one portion of each source."""
    size = batch_words or fitting_batch_words(models, sources, schedule)

    def batches(epoch: int) -> list[list[Sentence]]:
        chance = random.Random(f"{schedule.seed} {epoch}")
        drawn = (augment(sentence, chance) for each in sources for sentence in each.portion(epoch))
        useful = [s for s in drawn if any(model.learns_from(s) for model in models)]
        return shuffled_batches(useful, size, chance)

    described = [(model.settings, model.encoder.settings()) for model in models]
    fit(
        nn.ModuleList(models),
        batches,
        lambda batch: joint_loss(models, batch),
        schedule,
        checkpoint,
        digest((described, [source.identity for source in sources], size)),
        report,
        prepare=lambda sentences: prepare_batch(models, sentences),
    )


def fitting_batch_words(
    models: Sequence[Model],
    sources: Sequence[Source],
    schedule: Schedule,
    fewest: int = TRAINING_WORDS,
) -> int:
    """Choose the words per batch: `fewest` on a CPU, on a GPU the most that leaves enough steps."""
    if not is_accelerator(models[0].encoder.device):
        return fewest
    words = schedule.epochs * sum(len(each) for source in sources for each in source.portion(0))
    return min(max(words // _ENOUGH_STEPS, fewest), _MOST_BATCH_WORDS)


def _encoders(models: Sequence[Model]) -> list[Encoder]:
    return list(dict.fromkeys(model.encoder for model in models))
