from functools import cache

import numpy as np
import pytest

from spacy_ssprpn.pipeline.parser.chart import best_trees
from spacy_ssprpn.pipeline.parser.distances import (
    gap_heights,
    latent_distances,
    split_biased,
    split_unbiased,
)


@cache
def all_trees(start, end):
    if end - start == 1:
        return [frozenset()]
    return [
        left | right | {(start, end)}
        for split in range(start + 1, end)
        for left in all_trees(start, split)
        for right in all_trees(split, end)
    ]


def test_distances_of_a_worked_example():
    tree = [(0, 5), (0, 3), (0, 2), (3, 5)]
    assert latent_distances(5, tree) == [1, 4, 5, 6, 5]
    assert gap_heights(5, tree) == [1, 2, 3, 1]


@pytest.mark.parametrize("length", range(1, 9))
def test_both_distances_give_every_tree_back(length):
    for tree in all_trees(0, length):
        assert split_unbiased(gap_heights(length, tree)) == tree
        assert split_unbiased(latent_distances(length, tree)[1:]) == tree


@pytest.mark.parametrize("length", range(3, 9))
def test_the_biased_rule_gives_back_only_some_trees(length):
    trees = all_trees(0, length)
    decoded = [split_biased(latent_distances(length, tree)) for tree in trees]
    assert all(tree in trees for tree in decoded)
    assert sum(a == b for a, b in zip(trees, decoded, strict=True)) == 2 ** (length - 2)


def test_a_tree_that_is_not_binary_is_refused():
    with pytest.raises(ValueError, match="binary"):
        gap_heights(3, [(0, 3)])


@pytest.mark.parametrize("cells", [1, 100, 1000])
@pytest.mark.parametrize("seed", range(5))
def test_cky_finds_the_best_tree_of_each_padded_sentence(seed, cells, monkeypatch):
    monkeypatch.setattr("spacy_ssprpn.pipeline.parser.chart._CHART_CELLS", cells)
    lengths = [7, 1, 4, 2, 6]
    scores = np.random.default_rng(seed).normal(size=(5, 8, 8))
    for chart, length, tree in zip(scores, lengths, best_trees(scores, lengths), strict=True):
        assert set(tree) == max(all_trees(0, length), key=lambda t, c=chart: sum(c[e] for e in t))


def test_cky_breaks_ties_to_the_left_and_lists_parents_first():
    assert best_trees(np.zeros((1, 301, 301)), [300]) == [[(k, 300) for k in range(299)]]
