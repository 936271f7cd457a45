"""Calibrates arguments' scores as probabilities, and measures the calibration error."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from ..structures.frames import Argument, Frame
from ..structures.sentences import Sentence

BINS = 10
_SUREST = 0.99995  # scores have four digits

Outcome = tuple[float, bool]


def outcomes(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> list[Outcome]:
    """List the score of each predicted argument of a gold predicate, and whether it is right."""
    found = []
    for wanted, given in zip(gold, predicted, strict=True):
        right = {f.predicate: {each[:3] for each in f.arguments} for f in wanted.frames or ()}
        found += [
            (each.score, each[:3] in right[frame.predicate])
            for frame in given.frames or ()
            if frame.predicate in right
            for each in frame.arguments
        ]
    return found


def calibration_error(found: Sequence[Outcome]) -> float:
    """Return the mean gap between accuracy and score (ECE), over ten bins of equal width."""
    scores, right = np.array(found, dtype=float).reshape(-1, 2).T
    bins = np.minimum((scores * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, right - scores)).sum() / max(1, len(found)))


def fit_calibration(found: Sequence[Outcome]) -> tuple[float, float]:
    """Fit the a and b of P(right) = sigmoid(a logit(score) + b), as in Platt (1999).

    A weak prior at (1, 0), which changes no score, keeps a small sample from running away.
    """
    inputs = np.array([(_logit(score), 1.0) for score, _ in found]).reshape(-1, 2)
    right = np.array([is_right for _, is_right in found], dtype=float)
    slope, offset = fit_logistic(inputs, right, prior=np.array([1.0, 0.0]))
    return round(float(slope), 4), round(float(offset), 4)


def fit_logistic(inputs: np.ndarray, labels: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Fit the w of P(label) = sigmoid(inputs · w), pulled weakly towards `prior`."""
    weights = np.zeros(len(prior))
    for _ in range(25):
        chances = 1 / (1 + np.exp(-inputs @ weights))
        gradient = inputs.T @ (chances - labels) + weights - prior
        curvature = (inputs.T * chances * (1 - chances)) @ inputs + np.eye(len(prior))
        weights -= np.linalg.solve(curvature, gradient)
    return weights


def calibrated(frame: Frame, slope: float, offset: float) -> Frame:
    arguments = [
        Argument(start, end, label, _chance(score, slope, offset))
        for start, end, label, score in frame.arguments
    ]
    return Frame(
        frame.predicate, frame.roleset, tuple(arguments), frame.particles, frame.factuality
    )


@lru_cache(maxsize=1 << 14)  # most scores have four digits
def _chance(score: float, slope: float, offset: float) -> float:
    return round(1 / (1 + math.exp(-slope * _logit(score) - offset)), 4)


def _logit(score: float) -> float:
    score = min(max(score, 1 - _SUREST), _SUREST)
    return math.log(score / (1 - score))
