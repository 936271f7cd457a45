"""Batches as arrays of sentence numbers, so that the sentences themselves stay on disk."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np

from ..errors import SettingError

T = TypeVar("T")
R = TypeVar("R")
_CHUNK = 2000
_CHART_CELLS = 8000


def training_batches(
    lengths: np.ndarray,
    size: int,
    seed: Sequence[int],
    max_length: int | None = None,
    equal: bool = False,
) -> list[np.ndarray]:
    """Shuffled batches of `size` sentences of like length, or with `equal` of one length."""
    chance = np.random.default_rng(seed)
    order = np.argsort(lengths + chance.random(len(lengths)))
    order = order[lengths[order] <= (max_length or np.inf)]
    if not len(order):
        raise SettingError(f"No sentence has {max_length} words or fewer. Raise max_length.")
    groups = np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1) if equal else [order]
    batches = [group[k : k + size] for group in groups for k in range(0, len(group), size)]
    return [batches[k] for k in chance.permutation(len(batches))]


def chunks(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, _CHUNK)):
        yield chunk


def map_by_length(
    function: Callable[[list[int]], Sequence[list[R]]], lengths: Sequence[int]
) -> list[list[R]]:
    """Call `function` on the indices of equally long sentences. Those under two words get []."""
    groups: dict[int, list[int]] = {}
    for index, length in enumerate(lengths):
        if length > 1:
            groups.setdefault(length, []).append(index)
    results: dict[int, list[R]] = {}
    for length, group in groups.items():
        size = max(1, _CHART_CELLS // length**2)
        for batch in (group[k : k + size] for k in range(0, len(group), size)):
            results.update(zip(batch, function(batch), strict=True))
    return [results.get(index, []) for index in range(len(lengths))]
