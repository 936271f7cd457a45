"""Fits a `LogOddsPool` by likelihood: first the voters' weights, then the corrector."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...structures.frames import Frame, pieces
from ..evidence import SMOOTHING, candidates, log_null
from ..pooling import LogOddsPool
from .samples import Case

# How firmly a transformation's log-weight is held at 0, and that for a construction near it.
_PULL_ON_TRANSFORMATION, _PULL_ON_CONSTRUCTION = 0.3, 3.0
_HIDDEN = 24
_MIN_FACT_COUNT = 25
_SPANS_A_STEP = 500
_EPOCHS, _MIN_STEPS = 4, 300
_RATE = 0.01
# Facts that fit the teacher closely carry over badly to other text.
_FACT_DECAY, _DECAY = 5.0, 0.05


def fit_weights(cases: Sequence[Case]) -> dict[str, dict[str, float]]:
    """Fit the weight of each transformation in each construction, and under "" for any other."""
    cells: dict[tuple[str, str], int] = {}
    # For each option: its span, whether it is right, and the base's log-odds.
    rows: list[tuple[int, bool, float]] = []
    # For each vote on an option: that option, the weight's cell, its share and its log-odds.
    said = []
    spans = 0
    for poll, gold in cases:
        right, construction = right_roles(gold), poll.target.construction if poll.target else ""
        for extent, labels in candidates(poll).items():
            voters = [vote for vote in poll.votes if vote.sees(extent)]
            for label in labels:
                for vote in voters:
                    cell = cells.setdefault((vote.transformation, construction), len(cells))
                    odds = _log_odds(vote.spans.get(extent, {}), label)
                    said.append((len(rows), cell, vote.share, odds))
                own = _log_odds(poll.original.spans.get(extent, {}), label)
                rows.append((spans, (*extent, label) in right, own))
            spans += 1
    if not said:
        return {}
    names = list(dict.fromkeys(name for name, _ in cells))
    name_of = torch.tensor([names.index(name) for name, _ in cells])
    span_of, truth, own_odds = map(torch.tensor, zip(*rows, strict=True))
    option_of, cell_of, shares, votes = map(torch.tensor, zip(*said, strict=True))
    general, special = (torch.zeros(len(each), requires_grad=True) for each in (names, cells))
    # Without a slope and an offset, the weights would be bent to calibrate the base.
    line = torch.tensor([0.5, 0.0], requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [general, special, line], max_iter=60, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimiser.zero_grad()
        weights = shares * (general[name_of] + special).exp().index_select(0, cell_of)
        totals = torch.ones(len(rows)).index_add(0, option_of, weights)
        means = own_odds.index_add(0, option_of, weights * votes) / totals
        error = _surprise(line[0] * means + line[1], span_of, truth)
        error += _PULL_ON_TRANSFORMATION * general.square().sum() + (line[0] - 1).square()
        error += _PULL_ON_CONSTRUCTION * special.square().sum() + line[1].square()
        error.backward()
        return error

    optimiser.step(loss)
    table = {name: {"": weight} for name, weight in zip(names, _stored(general.exp()), strict=True)}
    fitted = _stored((general[name_of] + special).exp())
    for (name, construction), weight in zip(cells, fitted, strict=True):
        table[name][construction] = weight
    return table


def fit_corrector(cases: Sequence[Case], pool: LogOddsPool) -> dict[str, Any] | None:
    """Train a `Corrector` for this pool and return its arguments, or None without candidates."""
    options, right, span_ids = [], [], []
    spans: dict[tuple, int] = {}
    for number, (poll, gold) in enumerate(cases):
        wanted = right_roles(gold)
        for option in pool.options(poll):
            options.append(option)
            right.append((*option.extent, option.label) in wanted)
            span_ids.append(spans.setdefault((number, option.extent), len(spans)))
    if not options:
        return None
    counts = Counter(fact for option in options for fact in option.facts)
    known = [fact for fact, count in counts.items() if count >= _MIN_FACT_COUNT]
    row_of = {fact: row for row, fact in enumerate(known, 1)}
    facts = torch.from_numpy(np.array([[row_of.get(f, 0) for f in o.facts] for o in options]))
    numbers = torch.from_numpy(np.array([option.numbers for option in options], np.float32))
    log_odds = torch.tensor([option.log_odds for option in options])
    span_of, truth = torch.tensor(span_ids), torch.tensor(right)
    centre = numbers.mean(dim=0)

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        embedding = nn.EmbeddingBag(1 + len(known), _HIDDEN, mode="sum", padding_idx=0)
        hidden, output = nn.Linear(numbers.shape[1], _HIDDEN), nn.Linear(_HIDDEN, 1)
        embedding.weight.data *= 0.02
        output.weight.data *= 0.3
        starts = torch.searchsorted(span_of, torch.arange(0, len(spans), _SPANS_A_STEP)).tolist()
        batches = [slice(*pair) for pair in pairwise([*starts, len(options)])]
        epochs = max(_EPOCHS, math.ceil(_MIN_STEPS / len(batches)))
        order = [k for _ in range(epochs) for k in torch.randperm(len(batches)).tolist()]
    groups: list[dict[str, Any]] = [
        {"params": embedding.parameters(), "weight_decay": _FACT_DECAY},
        {"params": [*hidden.parameters(), *output.parameters()], "weight_decay": _DECAY},
    ]
    optimiser = torch.optim.AdamW(groups, _RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, len(order))
    for batch in map(batches.__getitem__, order):
        states = (hidden(numbers[batch] - centre) + embedding(facts[batch])).relu()
        logits = log_odds[batch] + output(states)[:, 0]
        optimiser.zero_grad()
        (_surprise(logits, span_of[batch], truth[batch]) / _SPANS_A_STEP).backward()
        optimiser.step()
        schedule.step()
    return {
        "facts": dict(zip(known, _stored(embedding.weight[1:]), strict=True)),
        "numbers": _stored(hidden.weight.T),
        "hidden_bias": _stored(hidden(-centre)),
        "output": _stored(output.weight[0]),
        "output_bias": _stored(output.bias[0]),
    }


def right_roles(gold: Frame) -> set[tuple[int, int, str]]:
    return {piece[:3] for piece in pieces(gold)}


def _log_odds(scores: Mapping[str, float], label: str) -> float:
    return math.log(scores.get(label, 0.0) + SMOOTHING) - log_null(scores)


def _surprise(logits: Tensor, span_of: Tensor, truth: Tensor) -> Tensor:
    """Return the cross-entropy, where the options of a span compete with each other and null."""
    logits, span_of = logits.clamp(max=30), span_of - span_of[0]
    totals = torch.ones(int(span_of[-1]) + 1).index_add(0, span_of, logits.exp())
    return totals.log().sum() - (logits * truth).sum()


def _stored(values: Tensor) -> Any:
    return values.detach().double().round(decimals=3).tolist()
