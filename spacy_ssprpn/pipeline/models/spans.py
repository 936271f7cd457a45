"""Converts between the spans of a batch and the cells of a table of [batch, first, last]."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from ...structures.trees import Extent
from ..layers.basic import Array


def span_cells(rows: Sequence[Iterable[Extent]], size: int) -> Array:
    """Return each span's cell in the flattened table, for sentences padded to `size` words."""
    cells = [
        (row * size + start) * size + end - 1
        for row, extents in enumerate(rows)
        for start, end in extents
    ]
    return np.array(cells, np.int64)


def spans_at(cells: Tensor, size: int) -> Tensor:
    """Return the sentence, first word and last word of each cell, as [spans, 3]."""
    return torch.stack([cells // (size * size), cells // size % size, cells % size], dim=1)


def span_table(cells: Tensor, values: Tensor, rows: int, size: int) -> Tensor:
    """Return a table of [rows, first, last] with the values in their cells, and zero elsewhere."""
    return values.new_zeros(rows * size * size).index_copy_(0, cells, values).view(rows, size, size)
