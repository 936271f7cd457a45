"""Chooses the sentences whose correction would teach the student most."""

import heapq
import math
from collections import Counter
from collections.abc import Container
from itertools import combinations
from statistics import fmean

from ...errors import InputError, SettingError
from ..text.lines import Line
from .election import Election, read_ballots
from .methods import Ballot

_FEWEST_WORDS, _MOST_WORDS = 3, 30
_CANDIDATES_PER_TREE = 20


def disputed_phrases(ballot: Ballot) -> float:
    """Return how many phrases one teacher has and another lacks, on average."""
    return fmean(len(one ^ other) / 2 for one, other in combinations(ballot, 2))


def choose_lines(
    election: Election, count: int, among: Container[tuple[str, ...]] | None = None
) -> list[Line]:
    """Choose sentences to annotate: of the most disputed, those that cover frequent words.

    The most disputed of all are often lists of names, which teach little about other sentences.
    """
    if len(election.voters) < 2:
        raise SettingError("Choosing sentences needs two or more teachers, which can disagree.")
    pairs = zip(election.text, read_ballots(election.voters.values()), strict=True)
    scored = (
        (line, disputed_phrases(ballot))
        for line, ballot in pairs
        if _FEWEST_WORDS <= len(line) <= _MOST_WORDS and (among is None or line.tokens in among)
    )
    disputed = heapq.nlargest(_CANDIDATES_PER_TREE * count, scored, key=lambda pair: pair[1])
    candidates = {line: sorted({word.lower() for word in line.words}) for line, _ in disputed}
    if len(candidates) < count:
        raise InputError(
            f"The text has only {len(candidates)} different sentences of {_FEWEST_WORDS} to "
            f"{_MOST_WORDS} words to choose {count} from."
        )
    counts = Counter(word.lower() for line in election.text for word in line.words)
    worth = {word: math.log(counts[word]) for words in candidates.values() for word in words}
    chosen = []
    for _ in range(count):
        chosen.append(
            max(candidates, key=lambda line: sum(map(worth.__getitem__, candidates[line])))
        )
        worth.update(dict.fromkeys(candidates.pop(chosen[-1]), 0.0))
    return chosen
