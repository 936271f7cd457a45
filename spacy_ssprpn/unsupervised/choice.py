"""Choosing the sentences whose correction would teach the student most."""

import heapq
from collections.abc import Container
from itertools import combinations
from statistics import fmean

from ..errors import InputError, SettingError
from .lines import Line
from .silver import Election, read_ballots
from .voting import Ballot

_FEWEST_WORDS, _MOST_WORDS = 3, 30
_CANDIDATES_PER_TREE = 40


def disputed_phrases(ballot: Ballot) -> float:
    """How many phrases one teacher has and another lacks, on average."""
    return fmean(len(one ^ other) / 2 for one, other in combinations(ballot, 2))


def choose_lines(
    election: Election, count: int, among: Container[tuple[str, ...]] | None = None
) -> list[Line]:
    """Those with the most disputed phrases, discounted by the words that earlier ones have."""
    if len(election.voters) < 2:
        raise SettingError("Choosing sentences needs two or more teachers, which can disagree.")
    pairs = zip(election.text, read_ballots(election.voters.values()), strict=True)
    scored = (
        (line, disputed_phrases(ballot))
        for line, ballot in pairs
        if _FEWEST_WORDS <= len(line) <= _MOST_WORDS and (among is None or line.tokens in among)
    )
    candidates = dict(heapq.nlargest(_CANDIDATES_PER_TREE * count, scored, key=lambda p: p[1]))
    if len(candidates) < count:
        raise InputError(
            f"The text has only {len(candidates)} different sentences of {_FEWEST_WORDS} to "
            f"{_MOST_WORDS} words to choose {count} from."
        )
    words = {line: {word.lower() for word in line.words} for line in candidates}
    chosen: list[Line] = []
    seen: set[str] = set()
    for _ in range(count):
        best = max(candidates, key=lambda c: candidates[c] * len(words[c] - seen) / len(c))
        del candidates[best]
        chosen.append(best)
        seen |= words[best]
    return chosen
