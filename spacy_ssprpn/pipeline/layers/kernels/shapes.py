"""Giving oneDNN few shapes.

It compiles a kernel for each new one, which takes half as long as a product, and keeps it. The
kernels' many small allocations pin the heap, which grows and slows for as long as new shapes come.
"""

import torch
from torch import Tensor

_GELU_ROWS = 32


def filler(count: int, sizes: int = 16, least_step: int = 16) -> int:
    """What to add to reach one of this many `sizes` in each doubling."""
    return -count % max(least_step, 1 << (count // (2 * sizes)).bit_length())


def gelu_in_place(rows: Tensor) -> Tensor:
    """[rows, width], as a round number of rows and the rest."""
    count = rows.shape[0]
    for part in rows.split(count - count % _GELU_ROWS) if count > _GELU_ROWS else [rows]:
        torch.ops.aten.gelu_.default(part)
    return rows
