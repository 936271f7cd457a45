"""Two ways to make one frame of a poll: the paper's mean, and a learned pool of log-odds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, Protocol

import numpy as np

from ..structures.frames import ScoredFrame
from ..structures.trees import Extent
from .combination import Vote, combine
from .evidence import Option, options
from .polls import Poll
from .trust import trust_in


class Pooling(Protocol):
    # The probability that a role must pass, if not that of null.
    bar: float | None
    # The slope and offset that take a pooled score to the scale of the base's own, if they differ.
    scale: Sequence[float]

    def weight(self, poll: Poll, vote: Vote) -> float: ...

    def trust(self, sentence: Sequence[Poll]) -> float: ...

    def pool(self, polls: Sequence[Poll]) -> list[ScoredFrame]: ...


class Mean:
    bar: float | None = None
    scale: Sequence[float] = ()

    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights = weights

    def weight(self, poll: Poll, vote: Vote) -> float:
        return vote.share * self._weights.get(vote.transformation, 1.0)

    def trust(self, sentence: Sequence[Poll]) -> float:
        return 0.0

    def pool(self, polls: Sequence[Poll]) -> list[ScoredFrame]:
        return [combine(poll.original, poll.votes, self._weights) for poll in polls]


class LogOddsPool:
    """The weighted mean of the voters' log-odds, plus a correction for what they tend to miss.

    The table has "weights" by construction and transformation, "corrector", "bar" and "scale".
    With a "trust_line", a poll's trust, less the dissent, is added to the log-odds of what the base
    says and taken from the others. Format 2 has instead one "trust", which goes by the support.
    """

    def __init__(self, table: Mapping[str, Any]) -> None:
        self._weights: Mapping[str, Mapping[str, float]] = table["weights"]
        self._corrector = Corrector(**table["corrector"]) if table.get("corrector") else None
        self._trust_line: Sequence[float] = table.get("trust_line", ())
        self._fixed_trust: float = table.get("trust", 0.0)
        self.bar: float | None = table.get("bar")
        self.scale: Sequence[float] = table.get("scale", ())

    def weight(self, poll: Poll, vote: Vote) -> float:
        weights = self._weights.get(vote.transformation)
        if weights is None or poll.target is None:
            return vote.share
        return vote.share * weights.get(poll.target.construction, weights[""])

    def trust(self, sentence: Sequence[Poll]) -> float:
        if not self._trust_line:
            return 0.0
        readings = [(poll.target, poll.original.spans) for poll in sentence if poll.target]
        return trust_in(readings, self._trust_line)

    def options(self, poll: Poll) -> list[Option]:
        return options(poll, [self.weight(poll, vote) for vote in poll.votes])

    def pool(self, polls: Sequence[Poll]) -> list[ScoredFrame]:
        by_poll = list(map(self.options, polls))
        everything = [option for found in by_poll for option in found]
        logits = np.array(
            [
                o.log_odds
                + max(poll.trust - o.dissent, 0.0) * (2 * o.probability - 1)
                + self._fixed_trust * (2 * o.support - 1)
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
            for option, value in zip(found, islice(odds, len(found)), strict=True):
                spans.setdefault(option.extent, {})[option.label] = value
            for scores in spans.values():
                total = 1 + sum(scores.values())
                for label, value in scores.items():
                    scores[label] = round(value / total, 4)
            frames.append(replace(poll.original, spans=spans))
        return frames


class Corrector:
    """A network with one hidden layer, from an option's numbers and facts to a change of log-odds.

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
