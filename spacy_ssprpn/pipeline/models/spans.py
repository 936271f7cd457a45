"""The extents of a batch's sentences as indices into tables of [batch, first word, last word]."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from ...structures.trees import Extent
from ..layers.basic import Array


def span_cells(rows: Sequence[Iterable[Extent]], size: int) -> Array:
    """[spans]: places in the flattened table, for sentences padded to `size` words."""
    cells = [
        (row * size + start) * size + end - 1
        for row, extents in enumerate(rows)
        for start, end in extents
    ]
    return np.array(cells, np.int64)


def spans_at(cells: Tensor, size: int) -> Tensor:
    """[spans, 3]: sentence, first word, last word."""
    return torch.stack([cells // (size * size), cells // size % size, cells % size], dim=1)


def span_table(cells: Tensor, values: Tensor, rows: int, size: int) -> Tensor:
    """[rows, first word, last word], zero where there is no value."""
    return values.new_zeros(rows * size * size).index_copy_(0, cells, values).view(rows, size, size)
