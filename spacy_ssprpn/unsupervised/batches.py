"""Batches as arrays of sentence numbers, so that the sentences themselves stay on disk."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np

from ..errors import SettingError
from ..pipeline.layers.basic import Array

T = TypeVar("T")
R = TypeVar("R")
_CHUNK = 2000
CHART_CELLS = 20_000


class Rows(NamedTuple):
    """A batch: the numbers of its sentences, and the length to which they are padded, if any."""

    length: int | None
    numbers: Array


def training_batches(lengths: np.ndarray, size: int, seed: Sequence[int]) -> list[np.ndarray]:
    """Shuffled batches of `size` sentences of like length."""
    chance = np.random.default_rng(seed)
    order = np.argsort(lengths + chance.random(len(lengths)))
    batches = [order[k : k + size] for k in range(0, len(order), size)]
    return [batches[k] for k in chance.permutation(len(batches))]


def even_batches(
    lengths: np.ndarray,
    size: int,
    seed: Sequence[int],
    max_length: int | None = None,
    step: int = 1,
) -> list[Rows]:
    """Shuffled batches in few shapes: one for each length, rounded up to a multiple of `step`.

    A few sentences come twice, so that all batches of a length have as many.
    """
    chance = np.random.default_rng(seed)
    order = chance.permutation(_short_enough(lengths, max_length))
    padded = lengths[order] + -lengths[order] % step
    batches = []
    for length in np.unique(padded).tolist():
        group = order[padded == length]
        count = math.ceil(len(group) / size)
        filled = np.resize(group, (count, math.ceil(len(group) / count)))
        batches += [Rows(length, numbers) for numbers in filled]
    return [batches[k] for k in chance.permutation(len(batches))]


def _short_enough(lengths: np.ndarray, max_length: int | None) -> np.ndarray:
    found = np.flatnonzero(lengths <= (max_length or np.inf))
    if not len(found):
        raise SettingError(f"No sentence has {max_length} words or fewer. Raise max_length.")
    return found


def chunks(items: Iterable[T], size: int | None = None) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size or _CHUNK)):
        yield chunk


def map_by_length(
    function: Callable[[list[int]], Sequence[list[R]]],
    lengths: Sequence[int],
    cells: int = CHART_CELLS,
) -> list[list[R]]:
    """Call `function` on the indices of equally long sentences. Those under two words get []."""
    groups: dict[int, list[int]] = {}
    for index, length in enumerate(lengths):
        if length > 1:
            groups.setdefault(length, []).append(index)
    results: dict[int, list[R]] = {}
    for length, group in groups.items():
        size = max(1, cells // length**2)
        for batch in (group[k : k + size] for k in range(0, len(group), size)):
            results.update(zip(batch, function(batch), strict=True))
    return [results.get(index, []) for index in range(len(lengths))]
