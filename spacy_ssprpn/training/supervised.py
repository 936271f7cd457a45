"""Training parsers and labellers on annotated sentences, together if they share an encoder."""

import hashlib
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
    sentences: Sequence[Sentence],
    schedule: Schedule,
    batch_words: int = 700,
    extra: Sequence[Sentence] = (),
    extra_share: float = 0.0,
    checkpoint: Path | None = None,
    report: Callable[[], str] | None = None,
) -> None:
    """Each epoch has all of `sentences` and the next `extra_share` of `extra`."""
    main, rest = (
        [sentence for sentence in group if any(model.learns_from(sentence) for model in models)]
        for group in (sentences, extra)
    )
    random.Random(schedule.seed).shuffle(rest)
    portion = round(extra_share * len(rest))

    def batches(epoch: int) -> list[list[Sentence]]:
        chance = random.Random(f"{schedule.seed} {epoch}")
        added = [rest[k % len(rest)] for k in range(epoch * portion, (epoch + 1) * portion)]
        return shuffled_batches([augment(s, chance) for s in main + added], batch_words, chance)

    described = [(model.settings, model.encoder.settings()) for model in models]
    run = hashlib.sha256(ascii((described, main, rest, portion, batch_words)).encode()).hexdigest()
    module = nn.ModuleList(models)
    fit(module, batches, lambda batch: joint_loss(models, batch), schedule, checkpoint, run, report)
