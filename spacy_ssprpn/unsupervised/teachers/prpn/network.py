"""Defines PRPN (Shen et al. 2018), a language model whose attention follows syntactic distances.

The parsing network is a `ConvolutionEncoder` under a `DistanceHead`, which a parser can own and
train as well. The reading and predict networks here serve only in training.
"""

import math
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from ....pipeline.encoders.convolution import ConvolutionEncoder, MaskedBatchNorm
from ....pipeline.encoders.vocabulary import PADDING
from ....pipeline.layers.basic import IGNORED, Dropout, Linear
from ....pipeline.parser.distance_head import DistanceHead
from .reading import ReadingLayer, gated_softmax

_SHUT = 1e-30


@dataclass(frozen=True)
class PrpnSettings:
    layers: int = 2
    slots: int = 15
    resolution: float = 0.1
    gates: Literal["hard", "soft"] = "soft"
    tied: bool = False
    candidates: int = 1024  # the words that the softmax ranges over on a CPU; 0 means all
    compile: bool = False


def attention_gates(own: Tensor, distances: Tensor, settings: PrpnSettings) -> Tensor:
    """Return G[b, t, p] = Π_{k=p..t} α(own[b, t] - distances[b, k]) for the latest slots p."""
    lead = (own[:, :, None] - distances[:, None, :]) / settings.resolution
    # A sum of logarithms, because the gradient of `cumprod` makes a GPU wait for the host.
    if settings.gates == "hard":
        opening = (1 + lead).clamp(_SHUT, 1).log()
    else:
        opening = nn.functional.logsigmoid(10 * lead + 5)
    window = _window(own.shape[1], settings.slots, own.device)
    return opening.masked_fill(~window, 0).flip(-1).cumsum(-1).flip(-1).exp() * window


def _window(steps: int, slots: int, device: torch.device) -> Tensor:
    return torch.ones(steps, steps, dtype=torch.bool, device=device).tril().triu(1 - slots)


class Prpn(nn.Module):
    def __init__(
        self, encoder: ConvolutionEncoder, distances: DistanceHead, settings: PrpnSettings
    ) -> None:
        super().__init__()
        self.encoder, self.distances, self.settings = encoder, distances, settings
        size, embedding_width = encoder.embedding.weight.shape
        width, dropout = encoder.width, encoder.dropout_rate
        self.next_distance = nn.Linear(width - width // 2, 1)
        self.reading = nn.ModuleList(
            ReadingLayer(input_width, width, settings.slots, dropout, settings.compile)
            for input_width in [embedding_width] + [width] * (settings.layers - 1)
        )
        self.query = Linear(width, width)
        self.merge = Linear(2 * width, embedding_width)
        self.merge_norm = MaskedBatchNorm(embedding_width)
        self.output = nn.Linear(embedding_width, size)
        nn.init.zeros_(self.output.bias)
        if settings.tied:
            self.output.weight = encoder.embedding.weight
        elif encoder.norm:
            nn.init.uniform_(self.output.weight, -0.01, 0.01)
        self.dropout = Dropout(dropout)

    def gates(self, embedded: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """Return the reading and the predict gates, each [batch, steps, steps]."""
        states = self.encoder.convolve(embedded, real).to(embedded.dtype)
        # Gates turn on differences of a hundredth, which bfloat16 cannot hold.
        with torch.autocast(embedded.device.type, enabled=False):
            first, second = states.tensor_split([self.distances.latent.in_features], -1)
            current = self.distances.latent(first)[..., 0].sigmoid()
            expected = self.next_distance(second)[..., 0].sigmoid()
        reading = attention_gates(current, current, self.settings)
        return reading, attention_gates(expected, current, self.settings)

    def forward(self, ids: Tensor) -> Tensor:
        """Return the mean cross-entropy of each next word of [batch, steps + 1] word numbers."""
        embedded, real = self.encoder.embedding(ids[:, :-1]), ids[:, 1:] != PADDING
        reading_gates, predict_gates = self.gates(embedded, real)
        states = embedded.transpose(0, 1)
        for layer in self.reading:
            states = layer(states, reading_gates)
        features = self._predict(states.transpose(0, 1), predict_gates).to(states.dtype)
        hidden = self.merge_norm.masked(features, real).tanh().flatten(0, 1)
        return self._cross_entropy(self.dropout(hidden), ids[:, 1:].flatten())

    def _predict(self, states: Tensor, gates: Tensor) -> Tensor:
        """Merge each state with a summary of earlier ones into [batch, steps, embedding_width]."""
        _, steps, width = states.shape
        queries = self.dropout(self.query(self.dropout(states))).to(states.dtype)
        with torch.autocast(states.device.type, enabled=False):
            tape = nn.functional.pad(states[:, :-1], (0, 0, 1, 0))
            unseen = ~_window(steps, self.settings.slots, states.device)
            scores = (queries @ tape.mT * width**-0.5).masked_fill(unseen, -math.inf)
            summaries = gated_softmax(scores, gates) @ tape
        return self.merge(self.dropout(torch.cat([states, summaries], -1)))

    def _cross_entropy(self, hidden: Tensor, targets: Tensor) -> Tensor:
        weight: Tensor = self.output.weight
        bias: Tensor = self.output.bias
        # On a GPU the full softmax is quicker than finding out which words a batch has.
        if self.training and self.settings.candidates and hidden.device.type == "cpu":
            real = (targets != PADDING).nonzero()[:, 0]
            hidden, targets = hidden.index_select(0, real), targets[real]
            weight, bias, targets = self._sample(targets)
        else:
            targets = targets.masked_fill(targets == PADDING, IGNORED)
        with torch.autocast(hidden.device.type, enabled=False):
            return nn.functional.cross_entropy(nn.functional.linear(hidden, weight, bias), targets)

    def _sample(self, targets: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return an output layer for a sampled softmax: the targets and a sample of other words."""
        weight, bias = self.output.weight, self.output.bias
        wanted, columns = targets.unique(return_inverse=True)
        count = max(self.settings.candidates, 2 * len(wanted))
        if count >= len(bias):
            return weight, bias, targets
        draws = torch.rand(len(bias)).index_fill_(0, wanted, -1)
        sample = draws.topk(count - len(wanted), sorted=False).indices
        stands_for = (len(bias) - len(wanted)) / len(sample)
        biases = torch.cat([bias[wanted], bias[sample] + math.log(stands_for)])
        return weight.index_select(0, torch.cat([wanted, sample])), biases, columns
