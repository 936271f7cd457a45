"""Chooses one tree from those of several teachers. A tree is its set of extents below the root."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...pipeline.parser.chart import best_trees
from ...structures.trees import Extent
from ..fitting.batches import map_by_length
from ..text.lines import mirror

Ballot = Sequence[frozenset[Extent]]  # each teacher's tree for one sentence


class Verdict(NamedTuple):
    """Holds the tree that a vote chose for one sentence, and how far the teachers agreed on it."""

    extents: frozenset[Extent]
    agreement: float


def vote_on_trees(ballot: Ballot, weights: Sequence[float]) -> Verdict:
    """Take the commonest whole tree, as the paper does, among the teachers that have a weight."""
    trees = Counter(tree for tree, weight in zip(ballot, weights, strict=True) if weight)
    ((tree, count),) = trees.most_common(1)
    return Verdict(tree, count / trees.total())


def vote_on_spans(
    lengths: Sequence[int], ballots: Sequence[Ballot], weights: Sequence[float], ties_right: bool
) -> list[Verdict]:
    """Take for each sentence the binary tree whose spans have the most weight behind them."""
    if not ties_right:
        turned = [
            [frozenset(mirror(n, t)) for t in b] for n, b in zip(lengths, ballots, strict=True)
        ]
        verdicts = zip(lengths, vote_on_spans(lengths, turned, weights, True), strict=True)
        return [Verdict(frozenset(mirror(n, v.extents)), v.agreement) for n, v in verdicts]
    support = [_support(ballot, weights) for ballot in ballots]

    def decode(indices: list[int]) -> list[list[Extent]]:
        length = lengths[indices[0]]
        scores = np.zeros((len(indices), length + 1, length + 1))
        for chart, index in zip(scores, indices, strict=True):
            for extent, share in support[index].items():
                chart[extent] = share
        return [tree[1:] for tree in best_trees(scores, [length] * len(indices))]

    return [
        Verdict(frozenset(tree), sum(shares.get(e, 0) for e in tree) / len(tree) if tree else 1.0)
        for tree, shares in zip(map_by_length(decode, lengths), support, strict=True)
    ]


def vote_by_majority(ballot: Ballot, weights: Sequence[float]) -> Verdict:
    """Take the spans that have over half of the weight. No two cross, and the tree may be flat."""
    kept = {extent: share for extent, share in _support(ballot, weights).items() if share > 0.5}
    return Verdict(frozenset(kept), sum(kept.values()) / len(kept) if kept else 1.0)


def _support(ballot: Ballot, weights: Sequence[float]) -> dict[Extent, float]:
    shares: dict[Extent, float] = {}
    total = sum(weights)
    for tree, weight in zip(ballot, weights, strict=True):
        for extent in tree:
            shares[extent] = shares.get(extent, 0.0) + weight / total
    return shares


def mean_agreements(ballots: Iterable[Ballot], teachers: int) -> list[float]:
    """Return each teacher's bracket F1 against the others, which needs no gold tree."""
    if teachers == 1:
        return [1.0]
    shared, sizes = [0] * teachers, [0] * teachers
    for ballot in ballots:
        for (first, one), (second, other) in combinations(enumerate(ballot), 2):
            common, both = 2 * len(one & other), len(one) + len(other)
            for teacher in (first, second):
                shared[teacher] += common
                sizes[teacher] += both
    return [common / size if size else 1.0 for common, size in zip(shared, sizes, strict=True)]


def teacher_weights(
    agreements: Sequence[float], sharpness: float, min_weight: float
) -> list[float]:
    """Weigh each teacher by its agreement relative to the best, or by 0 if that is too little."""
    best = max(agreements)
    weights = [(agreement / best) ** sharpness if best else 1.0 for agreement in agreements]
    return [weight if weight >= min_weight else 0.0 for weight in weights]
