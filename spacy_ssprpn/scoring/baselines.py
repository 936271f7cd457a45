"""Trivial parsers for `sentence_f1`. Each parses the gold words without their punctuation."""

import random
from collections.abc import Callable, Iterable

from ..structures.sentences import Sentence
from ..structures.trees import Extent, Tree, right_binarise
from .brackets import tree_of, without_punctuation


def right_branching(gold: Iterable[Sentence]) -> list[Sentence]:
    return _parse(gold, lambda tree: ((start, len(tree)) for start in range(len(tree) - 1)))


def left_branching(gold: Iterable[Sentence]) -> list[Sentence]:
    return _parse(gold, lambda tree: ((0, end) for end in range(2, len(tree))))


def random_branching(gold: Iterable[Sentence], seed: int = 0) -> list[Sentence]:
    """Each span splits at a uniformly drawn gap, as it would under random distances."""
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
    """The ceiling for a binary parser: the gold tree, right-binarised."""
    return _parse(gold, lambda tree: right_binarise(len(tree), tree.chains()))


def _parse(gold: Iterable[Sentence], extents: Callable[[Tree], Iterable[Extent]]) -> list[Sentence]:
    return [
        Sentence(bare.words, Tree.unlabelled(len(bare), extents(tree_of(bare))))
        if bare.words
        else bare
        for bare in map(without_punctuation, gold)
    ]
