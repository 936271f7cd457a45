"""Fits how far to trust a tagger, by a classifier that tells its frames from its teacher's."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from ...scoring.calibration import fit_logistic
from ..bases import as_tags
from ..trust import flaw_features
from .samples import Case

# Trust ends at these log-odds that the tags are a weak tagger's, and grows this fast below them.
_SURELY_WEAK, _GROWTH = 5.5, 1.1


def fit_trust(cases: Sequence[Case]) -> list[float]:
    """Fit the coefficients that `trust_in` uses. The cases of a sentence must come together."""
    reached = [(poll.target, poll.original.spans, gold) for poll, gold in cases if poll.target]
    rows = []
    for _, group in groupby(reached, key=lambda row: row[0].words):
        frames = list(group)
        rows.append(flaw_features([(target, spans) for target, spans, _ in frames]))
        rows.append(flaw_features([(target, as_tags(gold)) for target, _, gold in frames]))
    if not rows:
        return []
    inputs, is_weak = np.array(rows), np.arange(len(rows)) % 2 == 0
    line = fit_logistic(inputs, is_weak, prior=np.zeros(inputs.shape[1]))
    line[0] -= _SURELY_WEAK
    return (-_GROWTH * line).round(3).tolist()
