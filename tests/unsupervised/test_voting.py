from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_ssprpn.unsupervised.vote.methods import (
    mean_agreements,
    teacher_weights,
    vote_on_spans,
    vote_on_trees,
)


@cache
def binary_trees(start, end):
    if end - start == 1:
        return [frozenset()]
    return [
        left | right | {(start, end)}
        for split in range(start + 1, end)
        for left in binary_trees(start, split)
        for right in binary_trees(split, end)
    ]


@given(st.data(), st.integers(2, 7), st.lists(st.floats(0.1, 1), min_size=1, max_size=4))
def test_the_span_vote_finds_the_best_supported_tree(data, length, weights):
    trees = [tree - {(0, length)} for tree in binary_trees(0, length)]
    ballot = [data.draw(st.sampled_from(trees)) for _ in weights]

    def support(tree):
        return sum(w * len(tree & cast) for w, cast in zip(weights, ballot, strict=True))

    (verdict,) = vote_on_spans([length], [ballot], weights, data.draw(st.booleans()))
    assert verdict.extents in trees
    assert support(verdict.extents) == pytest.approx(max(map(support, trees)))
    assert verdict.agreement * (length - 2) == pytest.approx(
        support(verdict.extents) / sum(weights)
    )


@pytest.mark.parametrize(("ties_right", "extents"), [(True, {(1, 3)}), (False, {(0, 2)})])
def test_ties_follow_the_direction_of_the_text(ties_right, extents):
    ballot = [frozenset({(0, 2)}), frozenset({(1, 3)})]
    assert vote_on_spans([3], [ballot], [1, 1], ties_right) == [(extents, 0.5)]


def test_the_tree_vote_counts_only_identical_trees():
    one, near = frozenset({(0, 2), (2, 4)}), frozenset({(0, 2), (0, 3)})
    ballot = [near, one, one, frozenset(), one]
    assert vote_on_trees(ballot, [1, 1, 0.5, 1, 1]) == (one, 0.6)
    assert vote_on_trees(ballot, [1, 1, 1, 0, 1]) == (one, 0.75)


def test_a_teacher_that_agrees_with_nobody_has_no_say():
    one, near, odd = map(frozenset, [{(0, 2), (2, 4)}, {(0, 2), (0, 3)}, {(1, 3), (1, 4)}])
    agreements = mean_agreements([[one, one, near, odd]], 4)
    assert agreements == pytest.approx([1 / 2, 1 / 2, 1 / 3, 0])
    assert teacher_weights(agreements, 2, 0.25) == pytest.approx([1, 1, 4 / 9, 0])
    assert teacher_weights(agreements, 2, 0.5) == [1, 1, 0, 0]
