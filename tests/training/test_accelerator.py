"""The code that a GPU runs, run on the CPU against the CPU's own."""

import copy
import os
from contextlib import nullcontext

import pytest
import torch

from spacy_ssprpn.errors import InputError, SettingError
from spacy_ssprpn.pipeline.components.weights import Weights
from spacy_ssprpn.pipeline.encoders.transformer import TransformerEncoder
from spacy_ssprpn.pipeline.labeller.model import Labeller
from spacy_ssprpn.pipeline.layers.device import as_if_accelerator
from spacy_ssprpn.pipeline.parser.model import Parser
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.training import loop
from spacy_ssprpn.training.feeding import feed
from spacy_ssprpn.training.loop import Schedule, fit
from spacy_ssprpn.training.sources import cycled
from spacy_ssprpn.training.supervised import (
    fitting_batch_words,
    joint_loss,
    prepare_batch,
    train_models,
)


@pytest.fixture(scope="module")
def untrained(toy_treebank):
    torch.manual_seed(0)
    settings = Weights(Labeller).get().encoder.settings()
    shape = settings["shape"] | {"width": 16, "inner_width": 32, "heads": 2, "depth": 2}
    encoder = TransformerEncoder(shape, settings["tokenizer"], dropout=0, word_dropout=0)
    return [kind.create(encoder, toy_treebank, width=16, dropout=0) for kind in (Parser, Labeller)]


def loss_and_gradients(models, sentences):
    module = torch.nn.ModuleList(copy.deepcopy(models))
    loss = joint_loss(list(module), prepare_batch(list(module), sentences))
    loss.backward()
    return loss, [each.grad for each in module.parameters() if each.requires_grad]


def test_padded_batches_give_the_loss_and_gradients_of_packed_ones(untrained, toy_treebank):
    packed = loss_and_gradients(untrained, toy_treebank)
    with as_if_accelerator():
        padded = loss_and_gradients(untrained, toy_treebank)
    torch.testing.assert_close(padded, packed, atol=1e-5, rtol=1e-4)


def test_a_step_reads_no_value_from_the_device(untrained, toy_treebank, monkeypatch):
    # Tensors on the meta device have no values, so any wait for one raises.
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())
    models = list(torch.nn.ModuleList(copy.deepcopy(untrained)).to("meta"))
    joint_loss(models, prepare_batch(models, toy_treebank)).backward()
    assert models[0].encoder.layers[0].expand.weight.grad.is_meta


def test_training_from_workers_ends_with_the_same_trees(untrained, toy_treebank):
    models = copy.deepcopy(untrained)
    schedule = Schedule(60, 0.02, bfloat16=False)
    with as_if_accelerator():
        train_models(models, [cycled(toy_treebank)], schedule)
    trees = models[0].parse([sentence.words for sentence in toy_treebank])
    assert [tree.brackets for tree in trees] == [s.tree.brackets for s in toy_treebank]


@pytest.mark.parametrize(("epochs", "on_gpu"), [(1, 400), (3000, 2000), (10**6, 8000)])
def test_only_a_long_run_on_a_gpu_gets_larger_batches(untrained, epochs, on_gpu):
    run = untrained, [cycled([Sentence(("a",) * 10)] * 100)], Schedule(epochs)
    assert fitting_batch_words(*run, fewest=400) == 400
    with as_if_accelerator():
        assert fitting_batch_words(*run, fewest=400) == on_gpu


def test_workers_give_each_epoch_in_order_without_the_batches_done():
    fed = feed(
        lambda e: [(e, k) for k in range(3)], lambda b: (b, os.getpid()), range(1, 3), 2, True
    )
    epochs = list(fed)
    assert [(count, [batch for batch, _ in left]) for count, left in epochs] == [
        (3, [(1, 2)]),
        (3, [(2, 0), (2, 1), (2, 2)]),
    ]
    assert os.getpid() not in {worker for _, left in epochs for _, worker in left}


def test_an_error_in_a_worker_keeps_its_message():
    def damaged(epoch):
        raise InputError("00003.spacy: damaged")

    with pytest.raises(InputError, match="^00003.spacy: damaged$"):
        list(feed(damaged, str, range(2), 0, True))


def test_weights_that_have_diverged_are_never_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    layer, path = torch.nn.Linear(1, 1), tmp_path / "checkpoint"
    data = [torch.ones(1), torch.full((1,), torch.nan), torch.ones(1)]
    with as_if_accelerator(), pytest.raises(SettingError, match="diverged"):
        fit(layer, lambda _: data, lambda x: layer(x).sum(), Schedule(1), path)
    loop.load_checkpoint(path, f" {vars(Schedule(1))}", layer, loop.make_optimiser(layer))
    assert layer.weight.isfinite().all()
