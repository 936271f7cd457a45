"""PRPN's network on a device.

At the paper's size, it compares the tuned network on a device with the plain one on the CPU,
and then times both on that device.
"""

import copy
import itertools
import random
import string
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from ...pipeline.encoders.base import Words
from ...pipeline.encoders.convolution import ConvolutionEncoder
from ...pipeline.layers.device import has_fast_bfloat16
from ...pipeline.parser.distance_head import DistanceHead
from ...unsupervised.teachers.prpn.network import Prpn, PrpnSettings
from .plain_prpn import plain_loss
from .trial import Difference, Finding, Trial

TOLERANCE = 2e-3
_WORDS = ["".join(w) for w in itertools.product(string.ascii_lowercase, repeat=3)][:10_000]
Loss = Callable[[Prpn, Sequence[Words]], Tensor]


def paper_network(settings: PrpnSettings, dropout: float = 0.2) -> Prpn:
    torch.manual_seed(0)
    return Prpn(ConvolutionEncoder(_WORDS, dropout=dropout), DistanceHead(300, True), settings)


def random_batches(lengths: Sequence[int], size: int) -> list[list[Words]]:
    """Words follow Zipf's law, on which the cost of the sampled softmax depends."""
    chance, weights = random.Random(0), [1 / rank for rank in range(1, len(_WORDS) + 1)]
    return [[chance.choices(_WORDS, weights, k=n) for _ in range(size)] for n in lengths]


def largest_error(device: torch.device, settings: PrpnSettings) -> float:
    """Over the loss and each weight's gradient, relative to the size of the plain one's."""
    plain = paper_network(replace(settings, candidates=0), dropout=0.0)
    tuned = copy.deepcopy(plain).to(device)
    sentences = [words for batch in random_batches([3, 11, 20], 2) for words in batch]
    wanted, found = plain_loss(plain, sentences), tuned(sentences)
    (wanted + found.cpu()).backward()
    pairs = [(wanted, found)] + [
        (one.grad, other.grad)
        for one, other in zip(plain.parameters(), tuned.parameters(), strict=True)
        if one.grad is not None and other.grad is not None
    ]
    errors = [(a - b.cpu()).norm() / a.norm().clamp_min(1e-3) for a, b in pairs]
    return torch.stack(errors).max().item()


def words_per_second(trial: Trial, network: Prpn, loss: Loss, bfloat16: bool) -> float:
    """Whole training steps on batches of 64, after one pass that warms up each shape."""
    optimiser = torch.optim.Adam(network.to(trial.device).parameters(), fused=True)
    batches = random_batches([10, 20, 30], 64)

    def train() -> None:
        for batch in batches:
            with torch.autocast(trial.device.type, torch.bfloat16, enabled=bfloat16):
                value = loss(network, batch)
            value.backward()
            optimiser.step()
            optimiser.zero_grad()

    times = [trial.seconds(train) for _ in range(3)]
    return sum(len(words) for batch in batches for words in batch) / min(times[1:])


def check_prpn(trial: Trial) -> Iterator[Finding]:
    settings = PrpnSettings(compile=trial.compile)
    yield Difference("PRPN, loss and gradients", largest_error(trial.device, settings), TOLERANCE)
    plain = words_per_second(trial, paper_network(settings), plain_loss, False)
    yield f"PRPN steps, plain, float32: {plain:,.0f} words/s"
    for bfloat16 in sorted({False, has_fast_bfloat16(trial.device)}):
        speed = words_per_second(trial, paper_network(settings), Prpn.__call__, bfloat16)
        kind = "bfloat16" if bfloat16 else "float32"
        yield f"PRPN steps, tuned, {kind}: {speed:,.0f} words/s, {speed / plain:.1f} times plain"
