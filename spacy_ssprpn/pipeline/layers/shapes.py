"""Rounds the shapes of tensors to a few sizes, for the sake of oneDNN.

oneDNN compiles a kernel for each new shape, which takes half as long as a product, and keeps it.
The kernels' many small allocations pin the heap, which grows and slows while new shapes come.
"""

import torch
from torch import Tensor

_GELU_ROWS = 32


def bucket_padding(count: int, sizes: int = 16, least_step: int = 16) -> int:
    """Return the padding that rounds `count` up to one of `sizes` sizes in each doubling."""
    return -count % max(least_step, 1 << (count // (2 * sizes)).bit_length())


def gelu_in_place(rows: Tensor) -> Tensor:
    """Apply GELU to [rows, width] in two calls: a round number of rows, and the rest."""
    count = rows.shape[0]
    for part in rows.split(count - count % _GELU_ROWS) if count > _GELU_ROWS else [rows]:
        torch.ops.aten.gelu_.default(part)
    return rows
