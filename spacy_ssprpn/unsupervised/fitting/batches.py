"""Makes batches of sentence indices, so that the sentences themselves can stay on disk."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import torch

from ...errors import SettingError
from ...pipeline.layers.basic import Array

R = TypeVar("R")
_CHART_CELLS, _GPU_CHART_CELLS = 20_000, 400_000


class Rows(NamedTuple):
    """Holds the sentence numbers of a batch, and the length to which they are padded, if any."""

    length: int | None
    numbers: Array


def training_batches(lengths: np.ndarray, size: int, seed: Sequence[int]) -> list[Rows]:
    """Return shuffled batches of `size` sentences of similar length."""
    chance = np.random.default_rng(seed)
    order = np.argsort(lengths + chance.random(len(lengths)))
    batches = [Rows(None, order[k : k + size]) for k in range(0, len(order), size)]
    return [batches[k] for k in chance.permutation(len(batches))]


def even_batches(
    lengths: np.ndarray,
    size: int,
    seed: Sequence[int],
    max_length: int | None = None,
    step: int = 1,
) -> list[Rows]:
    """Return shuffled batches in one shape for each length, rounded up to a multiple of `step`.

    A few sentences come twice, so that all batches of a length have as many.
    """
    chance = np.random.default_rng(seed)
    order = chance.permutation(np.flatnonzero(lengths <= (max_length or np.inf)))
    if not len(order):
        raise SettingError(f"No sentence has {max_length} words or fewer. Raise max_length.")
    padded = lengths[order] + -lengths[order] % step
    batches = []
    for length in np.unique(padded).tolist():
        group = order[padded == length]
        count = math.ceil(len(group) / size)
        filled = np.resize(group, (count, math.ceil(len(group) / count)))
        batches += [Rows(length, numbers) for numbers in filled]
    return [batches[k] for k in chance.permutation(len(batches))]


def chart_cells(device: torch.device) -> int:
    """Return how many cells of parse charts one batch may fill on this device."""
    return _CHART_CELLS if device.type == "cpu" else _GPU_CHART_CELLS


def map_by_length(
    function: Callable[[list[int]], Sequence[list[R]]],
    lengths: Sequence[int],
    cells: int = _CHART_CELLS,
) -> list[list[R]]:
    """Call `function` on batches of indices of equal `lengths`. Lengths under two get []."""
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
