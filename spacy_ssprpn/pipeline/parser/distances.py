"""Converts binary trees to syntactic distances and back. Gap k lies just before word k."""

from collections.abc import Iterable, Sequence

from ...structures.trees import Extent


def _splits(length: int, extents: Iterable[Extent]) -> list[tuple[int, int, int]]:
    """List the start, split and end of each node of a binary tree, parents first."""
    nodes = sorted({(s, e) for s, e in extents if e - s > 1}, key=lambda node: (node[0], -node[1]))
    if len(nodes) != length - 1:
        raise ValueError(f"a binary tree over {length} words has {length - 1} multi-word nodes")
    # In pre-order, a multi-word left child comes straight after its parent.
    following = [*nodes[1:], (length, length)]
    return [
        (start, next_end if next_start == start else start + 1, end)
        for (start, end), (next_start, next_end) in zip(nodes, following, strict=False)
    ]


def latent_distances(length: int, extents: Iterable[Extent]) -> list[int]:
    """Return D_l for each word k: length + 1 - the depth of the node that splits at k.

    The first word gets 1.
    """
    distances = [1] * length
    budgets = {(0, length): length + 1}
    for start, split, end in _splits(length, extents):
        distances[split] = budgets[start, end]
        budgets[start, split] = budgets[split, end] = distances[split] - 1
    return distances


def gap_heights(length: int, extents: Iterable[Extent]) -> list[int]:
    """Return D_g for each gap between two words: the height of the node that splits there."""
    distances = [0] * length
    heights: dict[Extent, int] = {}
    for start, split, end in reversed(_splits(length, extents)):
        height = 1 + max(heights.get((start, split), 0), heights.get((split, end), 0))
        distances[split] = heights[start, end] = height
    return distances[1:]


def split_unbiased(gaps: Sequence[float]) -> set[Extent]:
    """Build a tree by splitting each span at its largest gap, and give its multi-word extents."""
    extents = set()
    pending = [(0, len(gaps) + 1)]
    while pending:
        start, end = pending.pop()
        if end - start > 1:
            extents.add((start, end))
            split = 1 + max(range(start, end - 1), key=gaps.__getitem__)
            pending += [(start, split), (split, end)]
    return extents


def split_biased(word_values: Sequence[float]) -> set[Extent]:
    """Build a tree as PRPN does: the word k with the largest value gives (left (k right)).

    It favours right-branching and cannot build every tree (Dyer, Melis and Blunsom 2019).
    """
    extents = set()
    pending = [(0, len(word_values))]
    while pending:
        start, end = pending.pop()
        if end - start > 1:
            word = max(range(start, end), key=word_values.__getitem__)
            extents.add((start, end))
            if end - word > 1:
                extents.add((word, end))
            pending += [(start, word), (word + 1, end)]
    return extents


def split_latent(word_values: Sequence[float], decoder: str) -> set[Extent]:
    """Build a tree from D_l, with the decoder "latent" or "latent_unbiased"."""
    return split_biased(word_values) if decoder == "latent" else split_unbiased(word_values[1:])
