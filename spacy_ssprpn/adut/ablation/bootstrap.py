"""A paired bootstrap over sentences for the difference of two F1 scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...scoring.counts import Counts

RESAMPLES = 2000


class Gain(NamedTuple):
    """In F1 points, with a 95% percentile interval."""

    points: float
    low: float
    high: float


def paired_gain(before: Sequence[Counts], after: Sequence[Counts]) -> Gain:
    """Both systems are scored on the same resamples, which cancels the sentences' difficulty."""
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
