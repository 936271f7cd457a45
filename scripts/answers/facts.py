"""Triples are scored here against whole facts, by the method of BenchIE (Gashteovski et al., 2022).

A triple is right only if it is one of the listed wordings of a fact.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

from .carb import Figures

Wording = tuple[str, str, str]
Fact = frozenset[Wording]

_INNERMOST = re.compile(r"\[([^\[\]]*)\]")


def read_facts(path: Path) -> dict[str, list[Fact]]:
    """Return the facts of each tokenised sentence. The file's first block describes its format."""
    blocks = path.read_text(encoding="utf-8").strip().split("\n\n")[1:]
    rows = (block.splitlines() for block in blocks)
    return {sentence: [frozenset(_wordings(line)) for line in lines] for sentence, *lines in rows}


def score_facts(
    gold: Mapping[str, Sequence[Fact]], predicted: Mapping[str, Sequence[Wording]]
) -> Figures:
    """Count each fact that is found once, and each triple that words no fact as an error."""
    found = wrong = 0
    for sentence, facts in gold.items():
        triples = set(predicted[sentence])
        found += sum(not fact.isdisjoint(triples) for fact in facts)
        wrong += len(triples.difference(*facts))
    return Figures(found / (found + wrong or 1), found / sum(map(len, gold.values())))


def _wordings(line: str) -> Iterator[Wording]:
    for wording in line.split(" || "):
        subjects, relations, objects = (
            {text for each in part.split(" / ") for text in _texts(each)}
            for part in wording.split(" ; ")
        )
        yield from product(subjects, relations, objects)


def _texts(pattern: str) -> Iterator[str]:
    """Yield a pattern with and without each of its optional stretches."""
    match = _INNERMOST.search(pattern)
    if match is None:
        yield " ".join(pattern.split())
        return
    for kept in (match[1], ""):
        yield from _texts(pattern[: match.start()] + kept + pattern[match.end() :])
