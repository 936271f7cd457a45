"""Turns a batch of gold trees into the arrays that the parser's loss needs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...structures.trees import Extent, Tree, right_binarise
from ..layers.basic import IGNORED, Array, padded
from ..models.spans import span_cells
from .distances import gap_heights, latent_distances
from .labels import TreeLabels


class DistanceTargets(NamedTuple):
    latent: Array  # [batch, words]
    heights: Array  # [batch, words - 1]


class FunctionTargets(NamedTuple):
    spans: Array  # [brackets]: cells of [batch, first, last]
    phrases: Array  # [brackets]: the label of each
    functions: Array  # [brackets]


class ParserTargets(NamedTuple):
    lengths: list[int]
    tags: Array  # [batch, words]
    spans: Array  # [spans]: cells of the phrases, the words and the nodes that binarising adds
    chains: Array  # [spans]: 0 on those that are no phrase
    distances: DistanceTargets | None
    functions: FunctionTargets | None


def parser_targets(trees: Sequence[Tree], labels: TreeLabels, distances: bool) -> ParserTargets:
    lengths = [len(tree) for tree in trees]
    chains = [tree.chains() for tree in trees]
    binary = list(map(right_binarise, lengths, chains))
    words = [(k, k + 1) for k in range(max(lengths))]
    spans = [
        dict.fromkeys([*words[:length], *nodes], 0)
        | {extent: labels.chain_ids.get(chain, IGNORED) for extent, chain in gold.items()}
        for length, nodes, gold in zip(lengths, binary, chains, strict=True)
    ]
    return ParserTargets(
        lengths,
        padded([[labels.tag_ids.get(tag, IGNORED) for tag in t.tags] for t in trees], IGNORED),
        span_cells(spans, max(lengths)),
        np.array([chain for of_tree in spans for chain in of_tree.values()]),
        _distance_targets(binary) if distances else None,
        _function_targets(trees, labels),
    )


def _distance_targets(binary: list[set[Extent]]) -> DistanceTargets:
    return DistanceTargets(
        padded([latent_distances(len(tree) + 1, tree) for tree in binary]),
        padded([gap_heights(len(tree) + 1, tree) for tree in binary]),
    )


def _function_targets(trees: Sequence[Tree], labels: TreeLabels) -> FunctionTargets | None:
    tagged = [tree.brackets if tree.functions else () for tree in trees]
    if not labels.has_functions or not any(tagged):
        return None
    return FunctionTargets(
        span_cells([[each[:2] for each in tree] for tree in tagged], max(map(len, trees))),
        np.array([labels.phrase_ids.get(each.label, 0) for tree in tagged for each in tree]),
        np.array([labels.function_ids.get(f, IGNORED) for t in trees for f in t.functions or ()]),
    )
