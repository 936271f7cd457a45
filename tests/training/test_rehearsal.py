from dataclasses import replace

import pytest
import torch

from spacy_ssprpn.pipeline.components.weights import Weights
from spacy_ssprpn.pipeline.labeller.model import Labeller
from spacy_ssprpn.training.finetuning.rehearsal import Rehearsed, RehearsingLabeller


@pytest.fixture
def labeller():
    return Weights(Labeller).get()


def rehearsed(sentences):
    return [Rehearsed(each.words, each.tree, each.frames) for each in sentences]


def test_the_loss_is_nothing_until_the_labeller_drifts(labeller, toy_treebank):
    # Wrong frames change nothing, since only their predicates are read.
    wrong = [
        replace(s, frames=tuple(replace(f, arguments=()) for f in s.frames)) for s in toy_treebank
    ]
    rehearsing = RehearsingLabeller(labeller, len(labeller.labels)).eval()
    start = rehearsing.loss(rehearsed(wrong)).item()
    assert start == pytest.approx(0, abs=2e-3) and labeller.loss(wrong) > 1
    for layer in (labeller.head.predicates.output, labeller.head.arguments.output):
        with torch.no_grad():
            layer.bias[0] += 16
        start, before = rehearsing.loss(rehearsed(wrong)).item(), start
        assert start > before + 0.05


def test_corrections_have_the_labellers_own_loss(labeller, toy_treebank):
    rehearsing = RehearsingLabeller(labeller, len(labeller.labels)).eval()
    corrected, others = toy_treebank[:1], rehearsed(toy_treebank[1:])
    share = len(corrected[0]) / sum(map(len, toy_treebank))
    wanted = share * labeller.loss(corrected).item()
    assert rehearsing.loss(others + corrected).item() == pytest.approx(wanted, abs=2e-3)
    assert len([*rehearsing.parameters()]) == len([*labeller.parameters()])
