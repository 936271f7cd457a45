"""PRPN step by step, as published. The tests and the benchmark hold the tuned one against it."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from ...pipeline.encoders.base import Words
from ...pipeline.encoders.vocabulary import END, PADDING, START
from ...pipeline.layers.basic import pad_ids
from ...unsupervised.teachers.prpn.network import Prpn
from ...unsupervised.teachers.prpn.reading import ReadingLayer


def plain_loss(model: Prpn, sentences: Sequence[Words]) -> Tensor:
    """What `model(sentences)` computes, from the same weights, with the full softmax."""
    encoder, settings = model.encoder, model.settings

    def drop(values: Tensor) -> Tensor:
        return F.dropout(values, encoder.dropout_rate, model.training)

    def gates(own: Tensor, recent: Tensor) -> Tensor:
        lead = (own - recent) / settings.resolution
        opening = (1 + lead).clamp(0, 1) if settings.gates == "hard" else (10 * lead + 5).sigmoid()
        return opening.cumprod(1)

    def attend(key: Tensor, tape: Tensor, gate: Tensor) -> Tensor:
        scores = torch.bmm(tape, key[:, :, None])[:, :, 0] / math.sqrt(encoder.width)
        weights = gate * (scores - scores.detach().amax(1, keepdim=True)).exp()
        return (weights / (weights.sum(1, keepdim=True) + 1e-8))[:, :, None]

    def push(tape: Tensor, newest: Tensor) -> Tensor:
        return torch.cat([newest[:, None], tape[:, :-1]], 1)

    ids = pad_ids([[START, *encoder.vocabulary.ids(s), END] for s in sentences], encoder.device)
    embedded = encoder.embedding(ids[:, :-1])
    parsed, half = encoder.convolve(embedded), encoder.width // 2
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
            assert isinstance(layer, ReadingLayer)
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

    real = ids[:, 1:] != PADDING
    hidden = model.merge_norm(model.merge(drop(torch.stack(features, 1)[real]))).tanh()
    return F.cross_entropy(model.output(drop(hidden)), ids[:, 1:][real])
