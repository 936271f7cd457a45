import pytest
import torch

from spacy_ssprpn.cli.device_check.plain_prpn import plain_loss
from spacy_ssprpn.cli.device_check.prpn import TOLERANCE, largest_error
from spacy_ssprpn.pipeline.encoders.convolution import ConvolutionEncoder
from spacy_ssprpn.pipeline.parser.distance_head import DistanceHead
from spacy_ssprpn.unsupervised.teachers.prpn.network import Prpn, PrpnSettings, attention_gates

WORDS = [a + b for a in "abcdefghij" for b in "abcdefghij"]
SENTENCES = [WORDS[3:12], WORDS[5:8], ["unknown"], WORDS[7:1:-1]]


def network(dropout=0.0, **settings):
    torch.manual_seed(0)
    encoder = ConvolutionEncoder(WORDS, 6, 10, dropout=dropout)
    model = Prpn(encoder, DistanceHead(10, True), PrpnSettings(slots=4, **settings))
    # Spread the distances, so that gates are open, shut and in between.
    torch.nn.init.normal_(encoder.embedding.weight)
    for layer in model.reading:
        for parameter in (*layer.summary_norm.parameters(), *layer.cell_norm.parameters()):
            torch.nn.init.normal_(parameter)
    return model.double()


def gradients(model, loss):
    weights = [p for name, p in model.named_parameters() if "height" not in name]
    return torch.autograd.grad(loss, weights)


@pytest.mark.parametrize("gates", ["hard", "soft"])
@pytest.mark.parametrize(("layers", "tied"), [(1, True), (2, False)])
def test_values_and_gradients_equal_the_plain_network(gates, layers, tied):
    model = network(gates=gates, layers=layers, tied=tied, candidates=0)
    tuned, plain = model(SENTENCES), plain_loss(model, SENTENCES)
    torch.testing.assert_close(tuned, plain)
    found = gradients(model, tuned)
    torch.testing.assert_close(found, gradients(model, plain))
    assert all(gradient.abs().sum() > 0 for gradient in found if gradient.ndim > 1)


def test_gradients_hold_under_dropout():
    layer = network(dropout=0.3).reading[0]
    inputs = torch.randn(6, 1, 6, dtype=torch.double, requires_grad=True)
    gates = torch.rand(1, 6, 6, dtype=torch.double, requires_grad=True)

    def run(inputs, gates):
        torch.manual_seed(1)
        return layer(inputs, gates)

    assert torch.autograd.gradcheck(run, (inputs, gates), fast_mode=True)


@pytest.mark.parametrize("training", [True, False])
def test_gates_see_no_later_word(training):
    model = network().train(training)
    embedded = torch.randn(2, 8, 6, dtype=torch.double)
    changed = embedded.clone()
    changed[:, 5:] = torch.randn(2, 3, 6)
    for before, after in zip(model.gates(embedded), model.gates(changed), strict=True):
        assert torch.equal(before[:, :5], after[:, :5])
        assert not torch.equal(before[:, 5:], after[:, 5:])


def test_a_word_reads_back_to_the_nearest_larger_gap():
    distances = torch.tensor([[0.1, 0.9, 0.55, 0.2, 0.5]])
    gates = attention_gates(distances, distances, PrpnSettings(gates="hard"))
    torch.testing.assert_close(gates[0, 4], torch.tensor([0, 0, 0.5, 1, 1]))


def test_the_sampled_softmax_estimates_the_full_one():
    full = network(candidates=0)(SENTENCES).item()
    model = network(candidates=40)
    sampled = torch.stack([model(SENTENCES) for _ in range(10)])
    assert sampled.std() > 0
    assert sampled.mean().item() == pytest.approx(full, abs=0.05)


def test_bfloat16_is_close():
    model = network(candidates=0).float()
    with torch.autocast("cpu", torch.bfloat16):
        loss = model(SENTENCES)
    assert loss.item() == pytest.approx(model(SENTENCES).item(), abs=0.05)
    assert all(gradient.isfinite().all() for gradient in gradients(model, loss))


def test_the_device_check_passes():
    assert largest_error(torch.device("cpu"), PrpnSettings()) < TOLERANCE
