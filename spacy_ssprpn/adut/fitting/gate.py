"""Fits a `Gate`, from what each transformation gains and costs on a frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...structures.frames import ScoredFrame
from ..gate import gate_features
from ..pooling import Mean
from .trial import Trial, words_labelled

# What a word of a variant must gain, whatever the budget, in squared error of the roles.
LEAST_GAIN_A_WORD = 0.001
# Building a variant, even in vain, takes as long as labelling this many words.
_WORDS_A_TRY = 0.5
# A transformation must bring this share of the gain of all.
_LEAST_SHARE = 0.02
_PULL = 5.0


def fit_gate(trial: Trial, pooling: Mean, budget: float) -> dict[str, Any]:
    """Fit a `Gate`'s table, so that the variants of `trial` total at most about `budget` words."""
    polls = [case.poll for case in trial.cases]
    targets = [poll.target for poll in polls if poll.target]
    if not targets:
        return {}
    constructions = sorted({target.construction for target in targets})
    seen = np.array([gate_features(t, p.original) for t, p in zip(targets, polls, strict=True)])
    centre = seen.mean(axis=0)
    kinds = [[target.construction == each for each in constructions] for target in targets]
    inputs = np.column_stack([np.ones(len(seen)), seen - centre, kinds])

    lines = {}  # for each transformation, the coefficients of its log gain and its log cost
    helped = {}  # and the constructions in which it had any effect
    for name in dict.fromkeys(name for poll in polls for name in poll.tried):
        tried = [k for k, poll in enumerate(polls) if name in poll.tried]
        if name not in trial.free and (gains := _gains(trial, tried, name, pooling)).any():
            costs = np.array([_WORDS_A_TRY + words_labelled(polls[k])[name] for k in tried])
            lines[name] = _log_linear(inputs[tried], gains), _log_linear(inputs[tried], costs)
            helped[name] = {targets[tried[row]].construction for row in gains.nonzero()[0]}

    while lines:
        gain, cost = np.exp(np.array(list(lines.values())) @ inputs.T).swapaxes(0, 1)
        price = _price(gain.ravel(), cost.ravel(), budget)
        brought = (gain * (gain > price * cost)).sum(axis=1)
        if brought.min() > _LEAST_SHARE * brought.sum():
            break
        del lines[list(lines)[brought.argmin()]]
    table = {}
    for name, (of_gain, of_cost) in lines.items():
        (general,), slopes, special = np.split(of_gain - of_cost, [1, 1 + len(centre)])
        offsets = general + special - slopes @ centre - np.log(price)
        pairs = zip(constructions, offsets.round(3).tolist(), strict=True)
        kept = {construction: at for construction, at in pairs if construction in helped[name]}
        table[name] = {"slopes": slopes.round(3).tolist(), "offsets": kept}
    return table


def _gains(trial: Trial, tried: Sequence[int], name: str, pooling: Mean) -> np.ndarray:
    """Return how far a transformation's votes move the pooled probabilities, squared.

    For a calibrated pool that is the expected fall in squared error, without the labels' noise.
    """
    gains = np.zeros(len(tried))
    voted = {
        row: trial.cases[k]
        for row, k in enumerate(tried)
        if any(vote.transformation == name for vote in trial.cases[k].poll.votes)
    }
    before = pooling.pool([case.with_votes_of(trial.free).poll for case in voted.values()])
    after = pooling.pool([case.with_votes_of([*trial.free, name]).poll for case in voted.values()])
    gains[list(voted)] = list(map(_squared_move, before, after))
    return gains


def _squared_move(before: ScoredFrame, after: ScoredFrame) -> float:
    return sum(
        (probability - before.spans.get(extent, {}).get(label, 0.0)) ** 2
        for extent, scores in after.spans.items()
        for label, probability in scores.items()
    )


def _log_linear(inputs: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Fit a Poisson regression. All but its first coefficient are pulled towards 0."""
    mean = values.mean()
    pull = _PULL * (np.arange(inputs.shape[1]) > 0)
    line = np.zeros(inputs.shape[1])
    for _ in range(30):
        expected = np.exp(inputs @ line)
        gradient = inputs.T @ (expected - values / mean) + pull * line
        step = np.linalg.solve((inputs.T * expected) @ inputs + np.diag(pull), gradient)
        line -= step / max(1.0, np.abs(step).max())
    line[0] += np.log(mean)
    return line


def _price(gains: np.ndarray, costs: np.ndarray, budget: float) -> float:
    """Return the gain per word at which the budget runs out, taking the best ratios first."""
    order = np.argsort(-gains / costs)
    refused = order[costs[order].cumsum() > budget][:1]
    return max([LEAST_GAIN_A_WORD, *(gains / costs)[refused]])
