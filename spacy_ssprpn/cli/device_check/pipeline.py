"""Checks inference with the bundled pipeline, and supervised training, on a device."""

from collections.abc import Iterator, Sequence

import torch
from spacy.language import Language
from spacy.util import minibatch
from torch import Tensor, nn

from ...annotations.plain_data import make_doc, read_sentences
from ...pipeline.components.weights import Weights
from ...pipeline.encoders.base import Words
from ...pipeline.labeller.model import Labeller
from ...pipeline.loading import keep_only_trees, load_pipeline
from ...pipeline.models.base import Model
from ...pipeline.models.optimiser import scale_dropout
from ...pipeline.parser.model import Parser
from ...scoring.brackets import evalb
from ...scoring.roles import score_roles
from ...structures.sentences import Sentence
from ...training.loop import Schedule
from ...training.sources import cycled
from ...training.supervised import train_models
from .trial import CPU, Difference, Finding, Trial

_DOC_SENTENCES, _COMPARED_SENTENCES, _COMPARED_STEPS = 20, 24, 6


def check_inference(trial: Trial) -> Iterator[Finding]:
    sample, nlp = trial.sentences[: trial.compared], load_pipeline(device=str(trial.device))
    wanted = _analyse(load_pipeline(device="cpu"), sample)
    with trial.tested_path():
        found = _analyse(load_pipeline(device=str(trial.device)), sample)
    # The CPU rounds to int8 and a GPU to half precision, so close decisions come out either way.
    yield Difference("trees, 1 - F1", 1 - evalb(wanted, found).f1, 0.04)
    yield Difference("roles, 1 - F1", 1 - score_roles(wanted, found, end_to_end=True).f1, 0.04)

    texts = [" ".join(map(" ".join, group)) for group in minibatch(trial.sentences, _DOC_SENTENCES)]
    for name in ("both components", "parser"):
        nlp = keep_only_trees(nlp) if name == "parser" else nlp
        words = sum(map(len, nlp.pipe(texts)))  # also warms up
        yield f"inference, {name}: {words / trial.seconds(list, nlp.pipe(texts)):,.0f} words/s"


def check_training(trial: Trial) -> Iterator[Finding]:
    """Compare and time the training of new heads on the bundled encoder and its own labels."""
    labelled = _analyse(load_pipeline(device=str(trial.device)), trial.sentences)
    wanted = _short_run(labelled[:_COMPARED_SENTENCES], CPU)
    with trial.tested_path():
        found = _short_run(labelled[:_COMPARED_SENTENCES], trial.device)
    names = ("loss", "gradient", f"fall of the loss in {_COMPARED_STEPS} steps")
    for name, one, other, limit in zip(names, wanted, found, (0.01, 0.05, 0.1), strict=True):
        yield Difference(f"training, {name}", ((one - other).norm() / one.norm()).item(), limit)

    size, epochs = (1000, 1) if trial.device == CPU else (8000, 16)
    models, sources = new_models(labelled, trial.device), [cycled(labelled)]
    train_models(models, sources, Schedule(1), size)  # warms up
    seconds = trial.seconds(train_models, models, sources, Schedule(epochs), size)
    speed = epochs * sum(map(len, labelled)) / seconds
    yield f"training, both components, {size:,} words a batch: {speed:,.0f} words/s"


def new_models(sentences: Sequence[Sentence], device: torch.device) -> list[Model]:
    torch.manual_seed(0)
    encoder = Weights(Labeller).get().encoder.trainable_copy()
    models = Parser.create(encoder, sentences), Labeller.create(encoder, sentences)
    return [model.to(device) for model in models]


def _analyse(nlp: Language, sentences: Sequence[Words]) -> list[Sentence]:
    groups = minibatch((Sentence(tuple(words)) for words in sentences), _DOC_SENTENCES)
    docs = nlp.pipe(make_doc(nlp.vocab, group) for group in groups)
    return [sentence for doc in docs for sentence in read_sentences(doc)]


def _short_run(sentences: Sequence[Sentence], device: torch.device) -> tuple[Tensor, ...]:
    """Return the first loss and gradient in float32, and the fall of the loss in real training."""
    models = new_models(sentences, device)
    together = nn.ModuleList(models)

    def loss() -> Tensor:
        together.train()
        return torch.stack([model.loss(sentences) for model in models]).sum()

    scale_dropout(models, 0.0)
    first, weights = loss(), [w for w in together.parameters() if w.requires_grad]
    gradients = torch.autograd.grad(first, weights, materialize_grads=True)
    gradient = torch.cat([each.flatten().cpu() for each in gradients])
    train_models(models, [cycled(sentences)], Schedule(_COMPARED_STEPS), 8000)
    return first.detach().cpu(), gradient, (first - loss()).detach().cpu()
