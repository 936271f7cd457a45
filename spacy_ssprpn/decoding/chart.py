"""Batched CKY over span scores."""

from collections.abc import Sequence

import numpy as np

from ..structures.trees import Extent


def best_trees(scores: np.ndarray, lengths: Sequence[int]) -> list[list[Extent]]:
    """The multi-word extents, in pre-order, of the binary tree with the largest sum of scores.

    best(i, j) = scores[i, j] + max_k best(i, k) + best(k, j), with `scores` [batch, n + 1, n + 1]
    indexed by start and end. Ties go to the leftmost split.
    """
    batch, size = scores.shape[0], scores.shape[1] - 1
    # The chart is held twice, so that all left and all right children of a width are slices.
    by_start = np.zeros((batch, size + 1, size + 1), dtype=np.float64)  # [batch, start, width]
    by_end = np.zeros_like(by_start)  # [batch, end, width]
    left_widths = np.zeros(by_start.shape, dtype=np.int32)  # [batch, start, width]
    for width in range(2, size + 1):
        count = size - width + 1
        children = by_start[:, :count, 1:width] + by_end[:, width:, width - 1 : 0 : -1]
        left_widths[:, :count, width] = children.argmax(axis=2) + 1
        best = children.max(axis=2) + np.diagonal(scores, width, axis1=1, axis2=2)
        by_start[:, :count, width] = by_end[:, width:, width] = best
    return [_follow(left_widths[row], length) for row, length in enumerate(lengths)]


def _follow(left_widths: np.ndarray, length: int) -> list[Extent]:
    extents = []
    pending = [(0, length)]
    while pending:
        start, end = pending.pop()
        if end - start > 1:
            extents.append((start, end))
            split = start + left_widths.item(start, end - start)
            pending += [(split, end), (start, split)]
    return extents
