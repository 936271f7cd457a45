"""Finds the best binary tree for each sentence of a batch, with the CKY algorithm."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...structures.trees import Extent

# Sentences times words squared in one chart, so that it stays in the processor's cache.
_CHART_CELLS = 1 << 16


def best_trees(scores: np.ndarray, lengths: Sequence[int]) -> list[list[Extent]]:
    """Return the multi-word extents, in pre-order, of the tree with the largest sum of scores.

    best(i, j) = scores[i, j] + max_k best(i, k) + best(k, j), with `scores` [batch, n + 1, n + 1]
    indexed by start and end. Ties go to the leftmost split.
    """
    trees: list[list[Extent]] = [[] for _ in lengths]
    for rows in _groups(lengths):
        edges = lengths[rows[0]] + 1
        right_widths = _fill_chart(scores[rows, :edges, :edges].transpose(1, 2, 0))
        for column, row in enumerate(rows):
            trees[row] = _follow(right_widths[..., column], lengths[row])
    return trees


def _groups(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Yield rows of like length, the longest first, so that little work goes into padding."""
    rows = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    start = 0
    while start < len(rows):
        end = start + 1 + _CHART_CELLS // (lengths[rows[start]] + 1) ** 2
        yield rows[start:end]
        start = end


def _fill_chart(scores: np.ndarray) -> np.ndarray:
    """Run CKY, and return backpointers [width, start, batch]: each right child's width less one.

    `scores` is [start, end, batch].
    """
    edges = len(scores)
    # The chart is held twice, so that all left and all right children of a width are slices.
    by_start, by_end = np.zeros((2, *scores.shape))  # [width, start or end, batch]
    right_widths = np.zeros(scores.shape, np.int16)
    countdown = np.arange(edges - 1, -1, -1, dtype=np.int16)[:, None, None]
    for width in range(2, edges):
        count = edges - width
        children = by_start[1:width, :count] + by_end[width - 1 : 0 : -1, width:]
        best = np.maximum.reduce(children)
        # The same as `argmax`, which is slow along any axis but the last.
        winners = (children == best) * countdown[1 - width :]
        np.maximum.reduce(winners, out=right_widths[width, :count])
        by_start[width, :count] = by_end[width, width:] = best + scores.diagonal(width).T
    return right_widths


def _follow(right_widths: np.ndarray, length: int) -> list[Extent]:
    extents = []
    pending = [(0, length)] if length > 1 else []
    while pending:
        start, end = extent = pending.pop()
        extents.append(extent)
        split = end - 1 - right_widths.item(end - start, start)
        if end - split > 1:
            pending.append((split, end))
        if split - start > 1:
            pending.append((start, split))
    return extents
