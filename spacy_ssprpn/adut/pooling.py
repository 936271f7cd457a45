"""Merges a predicate's votes into one frame, by the paper's mean or by learned log-odds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from ..structures.frames import ScoredFrame
from ..structures.trees import Extent
from .evidence import Option, options
from .polls import Poll, Vote, combine


class Mean:
    """Pools votes by their weighted mean. Its "weights" go by transformation and construction.

    A role must pass the "bar", if there is one, in place of the probability of null. The slope and
    offset of "scale" take a pooled score to the scale of the base's own.
    """

    def __init__(self, table: Mapping[str, Any]) -> None:
        self._weights: Mapping[str, Mapping[str, float]] = table.get("weights", {})
        self.bar: float | None = table.get("bar")
        self.scale: Sequence[float] = table.get("scale", ())
        self.trust_line: Sequence[float] = table.get("trust_line", ())

    def weight(self, poll: Poll, vote: Vote) -> float:
        weights = self._weights.get(vote.transformation)
        if weights is None or poll.target is None:
            return vote.share
        return vote.share * weights.get(poll.target.construction, weights[""])

    def pool(self, polls: Sequence[Poll]) -> list[ScoredFrame]:
        return [combine(p.original, [(v, self.weight(p, v)) for v in p.votes]) for p in polls]


class LogOddsPool(Mean):
    """Pools votes by the weighted mean of their log-odds, plus a learned "corrector".

    A poll's trust, less the variants' dissent, is added to the log-odds of what the base says, and
    taken from those of the other roles.
    """

    def __init__(self, table: Mapping[str, Any]) -> None:
        super().__init__(table)
        self._corrector = Corrector(**table["corrector"]) if table.get("corrector") else None

    def options(self, poll: Poll) -> list[Option]:
        return options(poll, [self.weight(poll, vote) for vote in poll.votes])

    def pool(self, polls: Sequence[Poll]) -> list[ScoredFrame]:
        by_poll = list(map(self.options, polls))
        everything = list(chain.from_iterable(by_poll))
        logits = np.array(
            [
                o.log_odds + max(poll.trust - o.dissent, 0.0) * (2 * o.probability - 1)
                for poll, found in zip(polls, by_poll, strict=True)
                for o in found
            ]
        )
        if self._corrector and everything:
            logits += self._corrector(everything)
        odds = iter(np.exp(logits.clip(max=30)).tolist())
        frames = []
        for poll, found in zip(polls, by_poll, strict=True):
            spans: dict[Extent, dict[str, float]] = {}
            for option in found:
                spans.setdefault(option.extent, {})[option.label] = next(odds)
            for scores in spans.values():
                total = 1 + sum(scores.values())
                for label, value in scores.items():
                    scores[label] = round(value / total, 4)
            frames.append(replace(poll.original, spans=spans))
        return frames


class Corrector:
    """Changes an option's log-odds by a network with one hidden layer over its numbers and facts.

    `facts` has the hidden vector of each known fact, and `numbers` is [numbers, hidden].
    """

    def __init__(
        self,
        facts: Mapping[str, Sequence[float]],
        numbers: Sequence[Sequence[float]],
        hidden_bias: Sequence[float],
        output: Sequence[float],
        output_bias: float,
    ) -> None:
        self._rows = {fact: row for row, fact in enumerate(facts, 1)}
        self._facts = np.array([[0.0] * len(output), *facts.values()])
        self._numbers, self._hidden_bias = np.array(numbers), np.array(hidden_bias)
        self._output, self._output_bias = np.array(output), output_bias

    def __call__(self, found: Sequence[Option]) -> np.ndarray:
        row_of = self._rows.get
        rows = np.array([row_of(fact, 0) for option in found for fact in option.facts])
        numbers = np.array([number for option in found for number in option.numbers])
        # Unlike `@`, `einsum` starts no threads.
        hidden = np.einsum("on,nh->oh", numbers.reshape(len(found), -1), self._numbers)
        hidden += self._facts[rows.reshape(len(found), -1).T].sum(axis=0) + self._hidden_bias
        return np.einsum("oh,h->o", hidden.clip(min=0), self._output) + self._output_bias
