import math
import sys

import pytest
import torch
from torch.nn import functional as F

from spacy_ssprpn.pipeline.encoders.convolution import ConvolutionEncoder
from spacy_ssprpn.pipeline.encoders.vocabulary import END, PADDING, START, Vocabulary
from spacy_ssprpn.pipeline.layers.basic import padded
from spacy_ssprpn.pipeline.parser.distance_head import DistanceHead
from spacy_ssprpn.unsupervised.sections import Training
from spacy_ssprpn.unsupervised.teachers import PrpnTeacher, TeacherContext
from spacy_ssprpn.unsupervised.teachers.prpn import reading
from spacy_ssprpn.unsupervised.teachers.prpn.network import Prpn, PrpnSettings, attention_gates
from spacy_ssprpn.unsupervised.text.corpus import TextSettings, write_text
from spacy_ssprpn.unsupervised.text.lines import Line

WORDS = [a + b for a in "abcdefghij" for b in "abcdefghij"]
SENTENCES = [WORDS[3:12], WORDS[5:8], ["unknown"], WORDS[7:1:-1]]
IDS = torch.tensor(padded([[START, *Vocabulary(WORDS).ids(s), END] for s in SENTENCES]))


def plain_loss(model, ids):
    """Compute what `model(ids)` does step by step, as published, with the full softmax."""
    encoder, settings = model.encoder, model.settings

    def drop(values):
        return F.dropout(values, encoder.dropout_rate, model.training)

    def gates(own, recent):
        lead = (own - recent) / settings.resolution
        opening = (1 + lead).clamp(0, 1) if settings.gates == "hard" else (10 * lead + 5).sigmoid()
        return opening.cumprod(1)

    def attend(key, tape, gate):
        scores = torch.bmm(tape, key[:, :, None])[:, :, 0] / math.sqrt(encoder.width)
        weights = gate * (scores - scores.detach().amax(1, keepdim=True)).exp()
        return (weights / (weights.sum(1, keepdim=True) + 1e-8))[:, :, None]

    def push(tape, newest):
        return torch.cat([newest[:, None], tape[:, :-1]], 1)

    real = ids[:, 1:] != PADDING
    embedded = encoder.embedding(ids[:, :-1])
    size, half = encoder.look_back + 1, encoder.width // 2
    before = F.pad(embedded, (0, 0, size - 1, 0))
    windows = [before[:, t : t + size].flatten(1) for t in range(embedded.shape[1])]
    parsed = encoder.window(torch.stack(windows, 1))
    if encoder.norm:
        parsed = parsed.index_put((real,), encoder.norm(parsed[real]))
    parsed = parsed.relu()
    current = model.distances.latent(parsed[..., :half]).sigmoid()
    expected = model.next_distance(parsed[..., half:]).sigmoid()

    empty = embedded.new_zeros(len(ids), settings.slots, encoder.width)
    states, cells = [empty] * settings.layers, [empty] * settings.layers
    recent = embedded.new_full((len(ids), settings.slots), 1e4)
    features = []
    for t in range(embedded.shape[1]):
        recent = push(recent, current[:, t, 0])
        gate, state, earlier = gates(current[:, t], recent), embedded[:, t], states[-1]
        for index, layer in enumerate(model.reading.children()):
            key = layer.key_from_input(drop(state))
            key = drop(key + layer.key_from_state(drop(states[index][:, 0])))
            weights = attend(key, states[index], gate)
            valves = layer.input_norm(layer.from_input(drop(state)))
            summary = (weights * states[index]).sum(1)
            valves = valves + layer.summary_norm(layer.from_summary(summary))
            write, keep, show, update = valves.chunk(4, 1)
            cell = keep.sigmoid() * (weights * cells[index]).sum(1)
            cell = cell + write.sigmoid() * update.tanh()
            state = show.sigmoid() * layer.cell_norm(cell).tanh()
            states[index], cells[index] = push(states[index], state), push(cells[index], cell)
        weights = attend(drop(model.query(drop(state))), earlier, gates(expected[:, t], recent))
        features.append(torch.cat([state, (weights * earlier).sum(1)], 1))

    hidden = model.merge_norm(model.merge(drop(torch.stack(features, 1)[real]))).tanh()
    return F.cross_entropy(model.output(drop(hidden)), ids[:, 1:][real])


def network(dropout=0.0, batch_norm=False, **settings):
    torch.manual_seed(0)
    encoder = ConvolutionEncoder(WORDS, 6, 10, dropout=dropout, batch_norm=batch_norm)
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
    model = network(batch_norm=not tied, gates=gates, layers=layers, tied=tied, candidates=0)
    tuned, plain = model(IDS), plain_loss(model, IDS)
    torch.testing.assert_close(tuned, plain)
    found = gradients(model, tuned)
    torch.testing.assert_close(found, gradients(model, plain))
    assert all(gradient.abs().sum() > 0 for gradient in found if gradient.ndim > 1)


def test_padding_stays_out_of_the_batch_statistics():
    plain, longer = (network(batch_norm=True, candidates=0) for _ in range(2))
    torch.testing.assert_close(plain(IDS), longer(F.pad(IDS, (0, 5), value=PADDING)))
    torch.testing.assert_close(plain.state_dict(), longer.state_dict())
    assert plain.encoder.norm.running_mean.any()


def test_a_trained_norm_gives_a_sentence_the_same_states_in_any_batch():
    encoder = network(batch_norm=True).encoder
    for _ in range(150):
        in_training = encoder(SENTENCES)
    torch.testing.assert_close(encoder.eval()(SENTENCES), in_training, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(encoder(SENTENCES[1:2])[0], encoder(SENTENCES)[1, :3])


@pytest.mark.parametrize("training", [True, False])
def test_gates_see_no_later_word(training):
    model = network().train(training)
    embedded = torch.randn(2, 8, 6, dtype=torch.double)
    changed = embedded.clone()
    changed[:, 5:] = torch.randn(2, 3, 6)
    for before, after in zip(model.gates(embedded, None), model.gates(changed, None), strict=True):
        assert torch.equal(before[:, :5], after[:, :5])
        assert not torch.equal(before[:, 5:], after[:, 5:])


def test_a_word_reads_back_to_the_nearest_larger_gap():
    distances = torch.tensor([[0.1, 0.9, 0.55, 0.2, 0.5]])
    gates = attention_gates(distances, distances, PrpnSettings(gates="hard"))
    torch.testing.assert_close(gates[0, 4], torch.tensor([0, 0, 0.5, 1, 1]))


def test_the_sampled_softmax_estimates_the_full_one():
    full = network(candidates=0)(IDS).item()
    model = network(candidates=40)
    sampled = torch.stack([model(IDS) for _ in range(10)])
    assert sampled.std() > 0
    assert sampled.mean().item() == pytest.approx(full, abs=0.05)


def test_bfloat16_is_close():
    model = network(candidates=0).float()
    with torch.autocast("cpu", torch.bfloat16):
        loss = model(IDS)
    assert loss.item() == pytest.approx(model(IDS).item(), abs=0.05)
    assert all(gradient.isfinite().all() for gradient in gradients(model, loss))


def test_kernels_that_cannot_be_built_give_way_to_the_plain_steps(monkeypatch, capsys):
    model = network(candidates=0)
    wanted = model(IDS)
    monkeypatch.setattr(reading, "_can_fuse", lambda values: True)
    monkeypatch.setattr(reading, "_unbuildable", set())
    monkeypatch.setitem(sys.modules, f"{reading.__package__}.fused", None)
    assert model(IDS) == model(IDS) == wanted
    assert capsys.readouterr().err.count("takes the plain, slower path") == 1


def test_a_teacher_can_split_at_punctuation_first(tmp_path, toy_language):
    text = write_text(tmp_path, (s.words for s in toy_language[:20]), TextSettings(min_words=1))
    context = TeacherContext("one", text, tmp_path, 0, torch.device("cpu"))
    words = "one two three four five six".split()
    lines = [Line.of([*words[:at], ",", *words[at:]]) for at in (2, 3, 4)] + [Line.of(["?"])]

    def trees(punctuation):
        teacher = PrpnTeacher(
            training=Training(epochs=1, rate=1e-3), width=8, punctuation=punctuation
        )
        return list(map(set, teacher.train(context)(lines)))

    plain, split = trees(0), trees(100)
    assert plain[0] == plain[1] == plain[2]
    assert all({(0, at), (at, 6)} <= tree for at, tree in zip((2, 3, 4), split, strict=False))
    assert split[3] == set()
