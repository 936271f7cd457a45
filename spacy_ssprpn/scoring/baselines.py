"""These trivial parsers are baselines for `sentence_f1`. They see no punctuation."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, pairwise
from typing import Literal

from ..structures.sentences import Sentence
from ..structures.trees import Extent, Tree, right_binarise
from ..structures.words import JOINERS, is_punctuation
from .brackets import scored_words, tree_of, without_punctuation

Side = Literal["left", "right"]


def right_branching(gold: Iterable[Sentence]) -> list[Sentence]:
    return _parse(gold, lambda tree: _branching(range(len(tree) + 1), "right"))


def left_branching(gold: Iterable[Sentence]) -> list[Sentence]:
    return _parse(gold, lambda tree: _branching(range(len(tree) + 1), "left"))


def cut_at_punctuation(gold: Iterable[Sentence], side: Side) -> list[Sentence]:
    """Return a tree that is cut at each punctuation mark, and otherwise branches to one side."""
    parsed = []
    for sentence in gold:
        edges = _stretch_edges(sentence)
        extents = set(_branching(edges, side))
        for start, end in pairwise(edges):
            extents.update(_branching(range(start, end + 1), side))
        parsed.append(_over_words(without_punctuation(sentence), extents))
    return parsed


def _stretch_edges(gold: Sentence) -> list[int]:
    """Return the positions, in scored words, where the sentence starts, ends or has punctuation.

    A currency sign or a lone hyphen does not count as punctuation.
    """
    positions = list(compress(range(len(gold)), scored_words(gold)))
    gaps = (gold.words[before + 1 : after] for before, after in pairwise(positions))
    inner = (
        edge
        for edge, gap in enumerate(gaps, 1)
        if any(map(is_punctuation, gap)) and "".join(gap) not in JOINERS
    )
    return [0, *inner, len(positions)]


def _branching(edges: Sequence[int], side: Side) -> Iterator[Extent]:
    """Return the extents of a one-sided tree over the units that lie between `edges`."""
    if side == "right":
        return ((start, edges[-1]) for start in edges[:-2])
    return ((edges[0], end) for end in edges[2:])


def random_branching(gold: Iterable[Sentence], seed: int = 0) -> list[Sentence]:
    """Return a tree in which each span splits at a random gap, as under random distances."""
    generator = random.Random(seed)

    def split_at_random(tree: Tree) -> Iterable[Extent]:
        pending = [(0, len(tree))]
        while pending:
            start, end = pending.pop()
            if end - start > 1:
                yield start, end
                split = generator.randrange(start + 1, end)
                pending += [(start, split), (split, end)]

    return _parse(gold, split_at_random)


def best_binary(gold: Iterable[Sentence]) -> list[Sentence]:
    """Return the gold tree, right-binarised, which is the best that a binary parser can do."""
    return _parse(gold, lambda tree: right_binarise(len(tree), tree.chains()))


def _parse(gold: Iterable[Sentence], extents: Callable[[Tree], Iterable[Extent]]) -> list[Sentence]:
    return [_over_words(bare, extents(tree_of(bare))) for bare in map(without_punctuation, gold)]


def _over_words(bare: Sentence, extents: Iterable[Extent]) -> Sentence:
    return Sentence(bare.words, Tree.unlabelled(len(bare), extents)) if bare.words else bare
