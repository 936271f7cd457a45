"""Computes self-attention over concatenated sentences of word pieces, as [all pieces, width]."""

import threading
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

from ..layers.basic import Array, full_precision

# cuDNN's attention is left out, since it compiles a kernel for each new shape.
_KERNELS = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
# The choice holds for the whole process, so two threads at once could leave it changed.
_choosing = threading.Lock()
_ALIGNMENT = 8


class Packed(NamedTuple):
    """Attends with one call for each run of equally long sentences, which is best on a CPU."""

    runs: list[tuple[int, int]]  # (sentences, pieces in each)

    @classmethod
    def of(cls, sizes: Sequence[int]) -> "Packed":
        return cls([(len(list(same)), size) for size, same in groupby(sizes)])

    def blocks(self, parts: int) -> list[list[int]]:
        """Split the sentences' lengths into at most `parts` groups of about equally many pieces."""
        lengths = [length for count, length in self.runs for _ in range(count)]
        groups: dict[int, list[int]] = {}
        total = sum(lengths)
        for length, end in zip(lengths, accumulate(lengths), strict=True):
            groups.setdefault((end - 1) * parts // total, []).append(length)
        return list(groups.values())

    def attend(self, projected: Tensor, heads: int) -> Tensor:
        """Map queries, keys and values [all pieces, 3 width] to [all pieces, width]."""
        if len(self.runs) == 1 and projected.dtype == torch.float32:  # a short call
            return _attend(projected, self.runs[0], heads)
        blocks = projected.float().split([count * length for count, length in self.runs])
        # Attention in bfloat16 is slower than in float32 at these lengths.
        with full_precision(projected.device):
            return torch.cat(
                [_attend(block, run, heads) for block, run in zip(blocks, self.runs, strict=True)]
            )


class Padded(NamedTuple):
    """Attends with one masked call for the whole batch, which is best on a GPU."""

    real: Array  # [batch, 1, 1, most pieces]
    slots: Array  # [all pieces]: where each lies in the padded batch

    @classmethod
    def of(cls, sizes: Sequence[int]) -> "Padded":
        real = np.arange(max(sizes) + -max(sizes) % _ALIGNMENT) < np.array(sizes)[:, None]
        return cls(real[:, None, None], np.flatnonzero(real))

    def attend(self, projected: Tensor, heads: int) -> Tensor:
        """Map queries, keys and values [all pieces, 3 width] to [all pieces, width]."""
        count, _, _, length = self.real.shape
        block = projected.new_zeros(count * length, projected.shape[1])
        block.index_copy_(0, self.slots, projected)
        with _choosing, sdpa_kernel(_KERNELS):
            return _attend(block, (count, length), heads, self.real).index_select(0, self.slots)


def _attend(block: Tensor, run: tuple[int, int], heads: int, real: Tensor | None = None) -> Tensor:
    parts = block.view(*run, 3, heads, -1).transpose(1, 3)
    query, key, value = parts.unbind(2)  # [count, heads, length, d]
    attended = scaled_dot_product_attention(query, key, value, real)
    return attended.transpose(1, 2).reshape(block.shape[0], -1)
