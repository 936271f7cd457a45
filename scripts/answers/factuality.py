"""The factuality head is trained here, along with the weights of the rules' flags."""

import gzip
import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from spacy_ssprpn.annotations.corpus import read_corpus
from spacy_ssprpn.annotations.events.factuality import flags, log_odds
from spacy_ssprpn.annotations.events.finding import find_events
from spacy_ssprpn.annotations.phrases.syntax import Syntax
from spacy_ssprpn.errors import ModelError
from spacy_ssprpn.pipeline.labeller.factuality import AFTER, BEFORE, FactualityHead
from spacy_ssprpn.pipeline.loading import load_pipeline
from spacy_ssprpn.pipeline.models.bundled import find_model
from spacy_ssprpn.pipeline.models.storage import write_folder
from spacy_ssprpn.scoring.calibration import fit_logistic
from spacy_ssprpn.training.models import weights_in

from . import labelled
from .labelled import Example, verdict

EPOCHS, BATCH, RATE, DROPOUT, WEIGHT_DECAY = 20, 256, 3e-3, 0.4, 0.05
# The model-labelled sentences are few, and the only ones with nouns, so they count several times.
OWN_REPEATS = 4
# This share of It Happened is kept from the head, to weigh it against the rules.
HELD_OUT = 0.12
_SETTINGS = "labeller.settings.json.gz"
_OUR_SCORED_SETS = ("ewt-dev", "ewt-test", "masc-dev", "masc-test")


def fit_factuality(assets: Path, corpus: Path, model: str | None) -> Iterator[str]:
    """Train a head for a model's labeller, store it in the model's folder, and report."""
    downloads, nlp = assets / "downloads", load_pipeline(model, "cpu")
    if not (find_model(model, "labeller") / _SETTINGS).is_file():
        raise ModelError(f"{model} is in an old format. Load it and save it again first.")
    models = [weights.ready() for weights in weights_in(nlp)]
    if len(models) != 2:
        raise ModelError("The factuality head needs a pipeline with one parser and one labeller.")
    scored = set(labelled.read_crowd_labels(downloads / labelled.IT_HAPPENED_DEV))
    scored |= {s.words for name in _OUR_SCORED_SETS for s in read_corpus(corpus / f"{name}.spacy")}
    crowd = labelled.read_crowd_labels(downloads / labelled.IT_HAPPENED_TRAIN)
    sets = (
        {words: labels for words, labels in crowd.items() if words not in scored},
        labelled.read_crowd_labels(downloads / labelled.MEGA_VERIDICALITY),
        labelled.read_marked(assets / "factuality.txt", nlp),
    )
    head, weights = fit(*(list(labelled.analysed(models[0], models[1], each)) for each in sets))
    yield f"stored the head in {store(head, model)}"
    yield f"weights for annotations/events/factuality.py: {weights.round(2).tolist()}"


def fit(
    crowd: Sequence[Example], bleached: Sequence[Example], own: Sequence[Example]
) -> tuple[FactualityHead, np.ndarray]:
    """Return the head, and the weights of its log odds, a bias and the rules' flags."""
    cut = round(len(crowd) * (1 - HELD_OUT))
    head = train_head([*crowd[:cut], *bleached, *list(own) * OWN_REPEATS])
    rows, verdicts = [], []
    for sentence, labels, states in crowd[cut:]:
        assert sentence.tree and sentence.frames is not None
        for event in find_events(Syntax(sentence.words, sentence.tree), sentence.frames):
            at, has_modal = event.frame.predicate, event.predication.modal is not None
            if at in labels and verdict(labels[at]) is not None:
                (chance,) = head.probabilities(states[None].float(), [len(states)], [(0, at)])
                rows.append(
                    [log_odds(chance), 1, *flags(event.stance.doubts, event.negated, has_modal)]
                )
                verdicts.append(verdict(labels[at]))
    inputs = np.array(rows, dtype=float)
    prior = np.eye(inputs.shape[1])[0]
    return head, fit_logistic(inputs, np.array(verdicts, dtype=float), prior)


def train_head(examples: Sequence[Example]) -> FactualityHead:
    """Train on soft labels, which rise from 0 to 1 over the range where the crowd is unsure."""
    torch.manual_seed(0)
    table = torch.cat([examples[0].states[:1], *(each.states for each in examples)])
    windows, wanted, start = [], [], 1  # row 0 stands for what lies outside a sentence
    for _, labels, states in examples:
        for at, label in labels.items():
            around = range(at - BEFORE, at + AFTER + 1)
            windows.append([start + k if 0 <= k < len(states) else 0 for k in around])
            wanted.append(min(max((label - 0.5) / 1.5, 0), 1))
        start += len(states)
    cells, targets = torch.tensor(windows), torch.tensor(wanted, dtype=torch.float)
    head = FactualityHead(table.shape[1])
    optimiser = torch.optim.AdamW(head.parameters(), RATE, weight_decay=WEIGHT_DECAY)
    batches = [batch for _ in range(EPOCHS) for batch in torch.randperm(len(cells)).split(BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=len(batches))
    for batch in batches:
        kept = nn.functional.dropout(torch.ones(len(batch), 1, table.shape[1]), DROPOUT)
        logits = head(head.project(table[cells[batch]].float() * kept), cells[batch] > 0)
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(logits, targets[batch]).backward()
        optimiser.step()
        schedule.step()
    return head.requires_grad_(False)


def store(head: FactualityHead, model: str | None) -> Path:
    """Put the head into a stored labeller's settings, and leave its other files as they are."""
    folder = find_model(model, "labeller")
    settings = json.loads(gzip.decompress((folder / _SETTINGS).read_bytes()))
    content = gzip.compress(json.dumps(settings | {"factuality": head.to_text()}).encode(), mtime=0)
    manifest = json.loads((folder / "labeller.json").read_bytes())
    manifest["sha256"][_SETTINGS] = hashlib.sha256(content).hexdigest()
    write_folder(folder, {_SETTINGS: content, "labeller.json": json.dumps(manifest).encode()})
    return folder
