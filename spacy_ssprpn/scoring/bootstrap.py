"""Measures how sure the difference of two F1 scores is, by a paired bootstrap over sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .counts import Counts

RESAMPLES = 2000


class Gain(NamedTuple):
    """Holds a difference in F1 points, with its 95% percentile interval."""

    points: float
    low: float
    high: float


def paired_gain(before: Sequence[Counts], after: Sequence[Counts]) -> Gain:
    """Return the gain in F1. Both systems get the same resamples, so hard sentences cancel out."""
    table = np.array(
        [
            [(2 * counts.correct, counts.predicted + counts.gold) for counts in pair]
            for pair in zip(before, after, strict=True)
        ]
    )  # [sentences, systems, numerator and denominator]
    generator = np.random.default_rng(0)
    resampled = [
        _difference(table[generator.integers(len(table), size=len(table))])
        for _ in range(RESAMPLES)
    ]
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Gain(_difference(table), float(low), float(high))


def _difference(table: np.ndarray) -> float:
    sums = table.sum(axis=0)
    before, after = 100 * sums[:, 0] / sums[:, 1].clip(1)
    return float(after - before)
