"""Tries every transformation on every construction, up to a quota of words for each pair."""

from collections import Counter
from collections.abc import Collection
from copy import copy
from typing import Any, NamedTuple

from ..engine import Adut
from ..gate import Gate
from ..polls import Poll
from ..variants import Target
from .samples import Case, Sample

# Common constructions use up this quota at once, so a long text costs little more than a short one,
# and serves the rare ones.
WORDS_A_PAIR = 4000
_SENTENCES_A_ROUND = 100


class Trial(NamedTuple):
    """Holds the `cases` that reached the gate, and the transformations that edit no word."""

    cases: list[Case]
    free: list[str]


class _Quota(Gate):
    def __init__(self) -> None:
        self.spent: Counter[tuple[str, str]] = Counter()

    def choose(self, names: Collection[str], target: Target, *_: Any) -> list[str]:
        return [name for name in names if self.spent[name, target.construction] < WORDS_A_PAIR]


def run_trial(adut: Adut, sample: Sample) -> Trial:
    adut = copy(adut)
    adut.gate = quota = _Quota()
    # No cap, or the transformations would crowd each other out.
    adut.max_variants = 10_000
    cases: list[Case] = []
    voters, rewriters = set[str](), set[str]()
    for start in range(0, len(sample), _SENTENCES_A_ROUND):
        for case in sample[start : start + _SENTENCES_A_ROUND].cases(adut):
            if target := case.poll.target:
                cases.append(case)
                labelled = words_labelled(case.poll)
                voted = {vote.transformation for vote in case.poll.votes}
                voters |= voted
                rewriters |= labelled.keys()
                for name in case.poll.tried:
                    quota.spent[name, target.construction] += labelled[name] + (name not in voted)
    return Trial(cases, [name for name in adut.transformations if name in voters - rewriters])


def words_labelled(poll: Poll) -> Counter[str]:
    """Count the words that the base labelled for each transformation."""
    words: Counter[str] = Counter()
    for vote in poll.votes:
        if poll.target and vote.words != poll.target.words:
            words[vote.transformation] += len(vote.words)
    return words
