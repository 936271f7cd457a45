"""Choosing the transformations, their weights and the doubt threshold on dev data."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from ...scoring.roles import score_frame
from ...structures.frames import Frame
from ..combination import combine
from ..engine import Adut, Poll, Words
from .samples import Sample

THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0)
WEIGHT_RANGE = (0.05, 3.0)
# In F1 points: what doubling the words given to the base must gain, what one more
# transformation must gain, and the most that any dev set may lose.
PRICE_OF_WORDS = 0.2
PRICE_OF_TRANSFORMATION = 0.04
MAX_LOSS = 0.1


class Case(NamedTuple):
    """One predicate of the dev data, with the votes of all transformations."""

    sample: int
    sentence: int
    words: Words
    poll: Poll
    gold: Frame
    doubt: float


class Choice(NamedTuple):
    """`gain` is in F1 points, averaged over the dev sets. `value` is that less the prices."""

    weights: dict[str, float]
    min_doubt: float
    gain: float = 0.0
    extra_words: float = 0.0
    value: float = 0.0


def collect_cases(adut: Adut, samples: Sequence[Sample]) -> list[Case]:
    return [
        Case(
            number, sentence, sample.queries[sentence].words, poll, gold, adut.doubt(poll.original)
        )
        for number, sample in enumerate(samples)
        for sentence, polls in enumerate(adut.poll(sample.queries, sample.analyse))
        for poll, gold in zip(polls, sample.gold[sentence], strict=True)
    ]


def fit_weights(cases: Sequence[Case], names: Sequence[str]) -> dict[str, float]:
    """The weights under which the mean is closest to gold in squared error.

    That is smooth where F1 is not, so it fits less of the dev data's noise.
    """
    column = {name: index for index, name in enumerate(names)}
    rows = []  # gold, the original's probability, then the sums of scores and of voters by name
    for case in cases:
        votes = [vote for vote in case.poll.votes if vote.transformation in column]
        gold = {argument[:3] for argument in case.gold.arguments}
        for extent, labels in combine(case.poll.original, votes, {}).spans.items() if votes else ():
            for label in (label for label, mean in labels.items() if mean > 0.05):
                scores, voters = [0.0] * len(names), [0.0] * len(names)
                for vote in votes:
                    if vote.sees(extent):
                        at = column[vote.transformation]
                        scores[at] += vote.share * vote.spans.get(extent, {}).get(label, 0.0)
                        voters[at] += vote.share
                original = case.poll.original.spans.get(extent, {}).get(label, 0.0)
                rows.append([(*extent, label) in gold, original, *scores, *voters])
    table = torch.tensor(rows, dtype=torch.float32).view(-1, 2 + 2 * len(names))
    truth, originals, sums, counts = table.split([1, 1, len(names), len(names)], dim=1)
    logs = torch.zeros(len(names), 1, requires_grad=True)
    optimiser = torch.optim.LBFGS([logs], max_iter=30, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        means = (originals + sums @ logs.exp()) / (1 + counts @ logs.exp())
        # The penalty holds a transformation with few votes near the plain mean.
        error = (means - truth).square().sum() + 0.2 * logs.square().sum()
        error.backward()
        return error

    optimiser.step(loss)
    weights = logs.detach().exp().clamp(*WEIGHT_RANGE).flatten().tolist()
    return {name: round(weight, 2) for name, weight in zip(names, weights, strict=True)}


class Tuner:
    """Adds the transformation that pays most until none does. Calls the base no more."""

    def __init__(self, adut: Adut, cases: Sequence[Case], budget: float) -> None:
        """`budget` caps the words of the variants, as a multiple of the words of the text."""
        self.adut, self.cases, self.budget = adut, cases, budget
        self._doubts = np.array([case.doubt for case in cases])
        self._samples = np.array([case.sample for case in cases])
        self._before = np.array([self._counts(case, {}) for case in cases])
        self._words = sum({case[:2]: len(case.words) for case in cases}.values())

    def choose(self) -> Choice:
        best = Choice({}, THRESHOLDS[0])
        candidates = list(self.adut.transformations)
        while candidates:
            trials = {name: self.assess([*best.weights, name]) for name in candidates}
            paying = [name for name in candidates if trials[name].value > best.value]
            if not paying:
                break
            winner = max(paying, key=lambda name: trials[name].value)
            best, candidates = trials[winner], [name for name in paying if name != winner]
        return best

    def assess(self, names: Sequence[str]) -> Choice:
        """These transformations with fitted weights, at the threshold that suits them best."""
        weights = fit_weights(self.cases, names)
        after = self._before.copy()
        for row, case in enumerate(self.cases):
            if any(vote.transformation in weights for vote in case.poll.votes):
                after[row] = self._counts(case, weights)
        choices = [Choice(weights, THRESHOLDS[-1], value=-np.inf)]
        for threshold in THRESHOLDS:
            gated = np.where((self._doubts >= threshold)[:, None], after, self._before)
            gains = self._f1_by_sample(gated) - self._f1_by_sample(self._before)
            gain, extra = float(gains.mean()), self._extra_words(names, threshold)
            if extra <= self.budget and gains.min() >= -MAX_LOSS:
                value = gain - PRICE_OF_WORDS * extra - PRICE_OF_TRANSFORMATION * len(names)
                choices.append(Choice(weights, threshold, gain, extra, value))
        return max(choices, key=lambda choice: choice.value)

    def _counts(self, case: Case, weights: dict[str, float]) -> tuple[int, int]:
        """The numerator and denominator of F1."""
        votes = [vote for vote in case.poll.votes if vote.transformation in weights]
        counts = score_frame(case.gold, self.adut.decide(case.poll.original, votes, weights))
        return 2 * counts.correct, counts.predicted + counts.gold

    def _f1_by_sample(self, counts: np.ndarray) -> np.ndarray:
        above, below = (np.bincount(self._samples, column) for column in counts.T)
        return 100 * above / below.clip(1)

    def _extra_words(self, names: Sequence[str], threshold: float) -> float:
        variants = {
            (case.sample, case.sentence, vote.words)
            for case in self.cases
            if case.doubt >= threshold
            for vote in case.poll.votes
            if vote.transformation in names and vote.words != case.words
        }
        return sum(len(words) for _, _, words in variants) / self._words
