from itertools import product

import numpy as np
import pytest
import torch

from spacy_ssprpn.unsupervised.teachers.pcfg.chunker import BREAK, Chunker
from spacy_ssprpn.unsupervised.teachers.pcfg.inside import log_partition
from spacy_ssprpn.unsupervised.teachers.pcfg.network import Pcfg


def recursive_log_partition(leaves, rules, root, bonus):
    def as_child(side, start, end):
        if end - start == 1:
            return leaves[start].chunk(2, -1)[side]
        weight = bonus[side, :, start, end, None].exp()
        return weight * inside(start, end) @ rules.chunk(2, -1)[side]

    def inside(start, end):
        return sum(as_child(0, start, k) * as_child(1, k, end) for k in range(start + 1, end))

    return (inside(0, len(leaves)) @ root).log() + bonus[1, :, 0, -1]


@pytest.mark.parametrize("words", [2, 3, 6])
def test_inside_and_outside_equal_plain_recursion(words):
    torch.manual_seed(words)
    shapes = [(words, 2, 6), (3, 6), (3,), (2, 2, words + 1, words + 1)]
    inputs = [torch.rand(shape, dtype=torch.double, requires_grad=True) for shape in shapes]
    fast, slow = log_partition(*inputs), recursive_log_partition(*inputs)
    torch.testing.assert_close(fast, slow)
    upstream = torch.tensor([1.0, -2.0], dtype=torch.double)
    wanted = torch.autograd.grad(slow, inputs, upstream, materialize_grads=True)
    torch.testing.assert_close(torch.autograd.grad(fast, inputs, upstream), wanted)


def test_the_marginals_of_a_long_sentence_add_up_to_its_nodes():
    torch.manual_seed(0)
    marginals = Pcfg(50, 4, 8).span_marginals(torch.randint(50, (1, 90)), torch.zeros(1, 91, 91))
    assert marginals.sum().item() == pytest.approx(89, rel=1e-3)
    assert marginals[0, 0, 90].item() == pytest.approx(1, rel=1e-3)


def test_the_chunker_s_posterior_equals_enumeration():
    words = np.random.default_rng(0).integers(4, size=(20, 5))
    breaks = np.tile([True, False, False, True, False, True], (20, 1))
    chunker = Chunker(4, [(words, breaks)])
    wanted = np.zeros((5, 3, 4))
    for states in product(range(3), repeat=5):
        steps = [(k, s, BREAK if breaks[0, k + 1] else states[k + 1]) for k, s in enumerate(states)]
        weight = np.prod([chunker.steps[words[0, k], s, t] for k, s, t in steps])
        for step in steps:
            wanted[step] += weight * chunker.first[states[0]] * chunker.first[states[3]]
    np.testing.assert_allclose(chunker.posterior(words, breaks)[0], wanted / wanted[0].sum())


def test_the_chunker_finds_a_pair_that_recurs_beside_breaks():
    chance = np.random.default_rng(0)
    nouns, verbs = chance.integers(1, 6, (2, 200)), chance.integers(6, 9, 200)
    words = np.stack([0 * verbs, nouns[0], verbs, 0 * verbs, nouns[1]], 1)
    breaks = np.tile([True, False, False, False, False, True], (200, 1))
    chunker = Chunker(9, [(words, breaks), (words[:, :2], breaks[:, [0, 1, 5]])])
    assert chunker.ends(words, breaks)[0].tolist() == [False, True, True, False, True]
