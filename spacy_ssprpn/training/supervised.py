"""Training parsers and labellers on annotated sentences, together if they share an encoder."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from ..models.base import Model
from ..models.batching import length_batches
from ..structures.sentences import Sentence
from .augment import augment
from .loop import Schedule, fit
from .sources import Source, digest


def shuffled_batches(
    sentences: Sequence[Sentence], batch_words: int, chance: random.Random
) -> list[list[Sentence]]:
    """Batches of roughly like length, which differ from call to call."""
    blurred = [len(sentence) * chance.uniform(0.85, 1.15) + 2 for sentence in sentences]
    batches = [[sentences[k] for k in batch] for batch in length_batches(blurred, batch_words)]
    chance.shuffle(batches)
    return batches


def joint_loss(models: Sequence[Model], sentences: Sequence[Sentence]) -> Tensor:
    """The sum of the models' losses, with one pass of each distinct encoder."""
    words = [sentence.words for sentence in sentences]
    states = {encoder: encoder(words) for encoder in dict.fromkeys(m.encoder for m in models)}
    return torch.stack([model.loss(sentences, states[model.encoder]) for model in models]).sum()


def train_models(
    models: Sequence[Model],
    sources: Sequence[Source],
    schedule: Schedule,
    batch_words: int = 700,
    checkpoint: Path | None = None,
    report: Callable[[], str] | None = None,
) -> None:
    """Each epoch mixes one portion of each source."""

    def batches(epoch: int) -> list[list[Sentence]]:
        chance = random.Random(f"{schedule.seed} {epoch}")
        drawn = (augment(sentence, chance) for each in sources for sentence in each.portion(epoch))
        useful = [s for s in drawn if any(model.learns_from(s) for model in models)]
        return shuffled_batches(useful, batch_words, chance)

    described = [(model.settings, model.encoder.settings()) for model in models]
    run = digest((described, [source.identity for source in sources], batch_words))
    module = nn.ModuleList(models)
    fit(module, batches, lambda batch: joint_loss(models, batch), schedule, checkpoint, run, report)
