"""Supervised training on a device: new heads on the bundled encoder, from the pipeline's labels."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn

from ...pipeline.components.weights import Weights
from ...pipeline.labeller.model import Labeller
from ...pipeline.loading import load_pipeline
from ...pipeline.models.base import Model
from ...pipeline.models.optimiser import scale_dropout
from ...pipeline.parser.model import Parser
from ...structures.sentences import Sentence
from ...training.loop import Schedule
from ...training.sources import cycled
from ...training.supervised import train_models
from .inference import analyse
from .trial import CPU, Difference, Finding, Trial

WIDE_BATCH_WORDS, CPU_BATCH_WORDS = 8000, 1000
_COMPARED_SENTENCES, _COMPARED_STEPS = 24, 6


def check_training(trial: Trial) -> Iterator[Finding]:
    labelled = analyse(load_pipeline(device=str(trial.device)), trial.sentences)
    sample = labelled[:_COMPARED_SENTENCES]
    wanted = _short_run(sample, CPU)
    with trial.tested_path():
        found = _short_run(sample, trial.device)
    names = ("loss", "gradient", f"fall of the loss in {_COMPARED_STEPS} steps")
    for name, one, other, limit in zip(names, wanted, found, (0.01, 0.05, 0.1), strict=True):
        yield Difference(f"training, {name}", ((one - other).norm() / one.norm()).item(), limit)

    size, epochs = (CPU_BATCH_WORDS, 1) if trial.device.type == "cpu" else (WIDE_BATCH_WORDS, 16)
    models = new_models(labelled, trial.device)
    train(models, labelled, 1, size)  # warms up
    seconds = trial.seconds(lambda: train(models, labelled, epochs, size))
    speed = epochs * sum(map(len, labelled)) / seconds
    yield f"training, both components, {size:,} words a batch: {speed:,.0f} words/s"


def new_models(sentences: Sequence[Sentence], device: torch.device) -> list[Model]:
    torch.manual_seed(0)
    encoder = Weights(Labeller).get().encoder.trainable_copy()
    models = Parser.create(encoder, sentences), Labeller.create(encoder, sentences)
    return [model.to(device) for model in models]


def train(models: Sequence[Model], sentences: Sequence[Sentence], epochs: int, size: int) -> None:
    train_models(models, [cycled(sentences)], Schedule(epochs), size)


def _short_run(sentences: Sequence[Sentence], device: torch.device) -> tuple[Tensor, ...]:
    """The first loss and gradient in float32, and the fall of the loss in real training."""
    models = new_models(sentences, device)
    together = nn.ModuleList(models).train()

    def loss() -> Tensor:
        return torch.stack([model.loss(sentences) for model in models]).sum()

    scale_dropout(models, 0.0)
    first = loss()
    first.backward()
    gradient = torch.cat(
        [
            (torch.zeros_like(weight) if weight.grad is None else weight.grad).flatten().cpu()
            for weight in together.parameters()
            if weight.requires_grad
        ]
    )
    together.zero_grad()
    train(models, sentences, _COMPARED_STEPS, WIDE_BATCH_WORDS)
    together.train()  # as at first
    return first.detach().cpu(), gradient, (first - loss()).detach().cpu()
