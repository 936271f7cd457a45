import itertools

import pytest
import torch

from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.pipeline.layers import products, quantised
from spacy_ssprpn.pipeline.layers.basic import BiLstm, Dropout, Linear, length_mask
from spacy_ssprpn.pipeline.layers.device import resolve_device
from spacy_ssprpn.pipeline.layers.quantised import TrainableLinear
from spacy_ssprpn.pipeline.layers.spans import SpanEdges
from spacy_ssprpn.pipeline.parser.loss import rank_loss


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_bilstm_equals_torchs_on_each_unpadded_sentence():
    ours, theirs = BiLstm(5, 8), torch.nn.LSTM(5, 4, bidirectional=True)
    state = {f"{name}_reverse": value for name, value in ours.leftward.state_dict().items()}
    theirs.load_state_dict(ours.rightward.state_dict() | state)
    inputs, lengths = torch.randn(3, 6, 5), torch.tensor([6, 1, 4])
    for row, output, length in zip(inputs, ours(inputs, lengths), lengths, strict=True):
        torch.testing.assert_close(output[:length], theirs(row[:length])[0])


def test_dropout_keeps_the_mean_and_rests_in_evaluation():
    dropout, ones = Dropout(0.25), torch.ones(301, 333)
    dropped = dropout(ones)
    assert (dropped == 0).float().mean() == pytest.approx(0.25, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert dropout.eval()(ones) is ones


def test_filler_rows_do_not_reach_the_output():
    layer, inputs = Linear(6, 4), torch.randn(3, 7, 6)
    with torch.autocast("cpu", torch.bfloat16):
        mixed = layer(inputs)
    torch.testing.assert_close(mixed.float(), layer(inputs), atol=0.03, rtol=0.03)


@pytest.mark.parametrize("integer_product", [True, False])
def test_a_quantised_layer_stays_close_to_its_source(monkeypatch, integer_product):
    if not integer_product:
        monkeypatch.setattr(products, "product_kind", lambda: None)
    source, layer = torch.nn.Linear(64, 32), quantised.QuantisedLinear(64, 32)
    weight, scale = quantised.quantise_rows(source.weight.detach())
    layer.load_state_dict({"weight": weight, "scale": scale, "bias": source.bias})
    inputs = torch.randn(9, 64)
    torch.testing.assert_close(layer(inputs), source(inputs), atol=0.03, rtol=0)


def test_rank_loss_equals_the_loop_over_pairs():
    predicted, targets, lengths = torch.randn(2, 5), torch.randint(3, (2, 5)), [5, 3]
    hinges = [
        max(0, 1 - (predicted[row, i] - predicted[row, j]).item())
        for row, length in enumerate(lengths)
        for i, j in itertools.permutations(range(length), 2)
        if targets[row, i] > targets[row, j]
    ]
    loss = rank_loss(predicted, targets, length_mask(torch.tensor(lengths), 5))
    assert loss.item() == pytest.approx(sum(hinges) / len(hinges))


@pytest.mark.parametrize("name, message", [("cuda:99", "CUDA GPUs"), ("gpu", "must be")])
def test_a_device_that_is_not_there_is_a_clear_error(name, message):
    with pytest.raises(SettingError, match=message):
        resolve_device(name)


def test_int8_training_has_nearly_the_float_values_and_gradients():
    torch.manual_seed(0)
    layer, inputs = TrainableLinear(48, 24), torch.randn(40, 48, requires_grad=True)
    errors = torch.randn(40, 24) * torch.logspace(-2, 1, 40)[:, None]
    results = []
    for layer.int8 in (False, True):
        outputs = layer(inputs)
        results.append(
            [outputs, *torch.autograd.grad(outputs, [inputs, *layer.parameters()], errors)]
        )
    assert not results[0][0].equal(results[1][0])
    for exact, rounded in zip(*results, strict=True):
        assert (exact - rounded).norm() < 0.02 * exact.norm()


@pytest.mark.parametrize("lengths", [[1], [2, 5, 1]])
def test_padding_does_not_reach_the_edges_of_spans(lengths):
    torch.manual_seed(0)
    edges, states = SpanEdges(4, 3), torch.randn(len(lengths), max(lengths), 4)
    together = edges(states, length_mask(torch.tensor(lengths), max(lengths)))
    for row, length in enumerate(lengths):
        first, last, before, after = edges.project(states[row, :length]).detach().chunk(4, -1)
        first[1:] += before[:-1]
        last[:-1] += after[1:]
        torch.testing.assert_close([each[row, :length] for each in together], [first, last])
