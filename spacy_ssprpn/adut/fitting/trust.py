"""Fitting the trust in a tagger: telling the base's frames of a sentence from its teacher's."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from ...scoring.calibration import fit_logistic
from ...structures.frames import pieces
from ..trust import flaws
from .samples import Case

# Trust ends at these log-odds that the tags are a weak tagger's, and grows this fast below them.
_SURELY_WEAK, _GROWTH = 5.5, 1.1


def fit_trust(cases: Sequence[Case]) -> list[float]:
    """The line of `trust_in`, by logistic regression. The cases of a sentence come together."""
    reached = [(poll.target, poll.original.spans, gold) for poll, gold in cases if poll.target]
    rows = []
    for _, group in groupby(reached, key=lambda row: row[0].words):
        frames = list(group)
        rows.append(flaws([(target, spans) for target, spans, _ in frames]))
        rows.append(flaws([(t, {p[:2]: {p.label: 1.0} for p in pieces(g)}) for t, _, g in frames]))
    if not rows:
        return []
    inputs, is_weak = np.array(rows), np.arange(len(rows)) % 2 == 0
    line = fit_logistic(inputs, is_weak, prior=np.zeros(inputs.shape[1]))
    line[0] -= _SURELY_WEAK
    return (-_GROWTH * line).round(3).tolist()
