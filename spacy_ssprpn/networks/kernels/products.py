"""oneDNN's int8 matrix product, on activations that are scaled row by row."""

from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..device import has_fast_int8

_CPU = torch.device("cpu")


def quantise_rows(values: Tensor, in_place: bool = False) -> tuple[Tensor, Tensor]:
    """[rows, width] -> int8 [rows, width] and scales [rows, 1], whose product is near `values`."""
    # Memory traffic is the cost here, and two reads are cheaper than writing out `abs()`.
    largest = torch.maximum(values.amax(dim=1, keepdim=True), -values.amin(dim=1, keepdim=True))
    scales = largest.clamp_min_(1e-12).div_(127)
    return (values.div_(scales) if in_place else values / scales).round_().to(torch.int8), scales


class Quantised(NamedTuple):
    values: Tensor  # [rows or more, width], as the product takes them
    scales: Tensor  # [rows, 1]


class Product:
    """A linear layer in int8. Its sums are exact, so no row depends on its batch.

    This kind needs AVX-512 VNNI. It takes any shape, and no copy of the weights.
    """

    zero_point = 0
    best_rows = 256  # more would leave the cache

    def __init__(self, weight: Tensor, scales: Tensor, bias: Tensor) -> None:
        """`weight` is int8 [width, input width], and `scales` is [width, 1]."""
        self._weight, self.scales, self.bias = weight.t(), scales.flatten(), bias

    def __call__(self, inputs: Tensor) -> Tensor:
        """[rows, input width] -> [rows, width]"""
        values, scales = self.quantise(inputs)
        sums = self.sums(values)[: len(inputs)]
        if not sums.is_floating_point():
            sums = sums.view(torch.float32).copy_(sums)
        return torch.addcmul(self.bias, sums.mul_(scales), self.scales, out=sums)

    def quantise(self, inputs: Tensor) -> Quantised:
        return Quantised(*quantise_rows(inputs))

    def sums(self, values: Tensor) -> Tensor:
        """[rows, width], as int32 or float32."""
        return torch._int_mm(values, self._weight)


class PrepackedProduct(Product):
    """For other processors. oneDNN compiles and keeps a kernel for each shape, so there are few."""

    zero_point = 128  # signed activations would get a reference loop, a thousand times as slow
    best_rows = 128
    _ROW_STEP = 8

    def __init__(self, weight: Tensor, scales: Tensor, bias: Tensor) -> None:
        if _saturates():
            weight, scales = _narrowed(weight, scales)
        super().__init__(weight, scales, bias)
        self._weight = torch.ops.onednn.qlinear_prepack(weight, None)
        self._unscaled = torch.ones(len(weight)), torch.zeros(len(weight), dtype=torch.int64)

    def quantise(self, inputs: Tensor) -> Quantised:
        values, scales = quantise_rows(inputs)
        values = nn.functional.pad(values, (0, 0, 0, -len(values) % self._ROW_STEP))
        return Quantised(values.view(torch.uint8).add_(self.zero_point), scales)

    def sums(self, values: Tensor) -> Tensor:
        if len(values) > self.best_rows:
            return torch.cat([self.sums(part) for part in values.split(self.best_rows)])
        return _multiply(values, self.zero_point, self._weight, *self._unscaled)


def product_kind() -> type[Product] | None:
    """The faster kind on this processor, or None if torch has neither for it."""
    if has_fast_int8(_CPU):
        return Product
    return None if _saturates() is None else PrepackedProduct


def _multiply(values: Tensor, zero: int, packed: Tensor, scales: Tensor, zeros: Tensor) -> Tensor:
    return torch.ops.onednn.qlinear_pointwise.default(
        values, 1.0, zero, packed, scales, zeros, None, 1.0, 0, torch.float32, "none", [], ""
    )


@cache
def _saturates() -> bool | None:
    """Whether neighbouring products are first added in 16 bits, as AVX2 does. None: it failed."""
    weight = torch.full((64, 64), 127, dtype=torch.int8)
    values = torch.full((16, 64), 255, dtype=torch.uint8)
    try:
        packed = torch.ops.onednn.qlinear_prepack(weight, None)
        sums = _multiply(values, 128, packed, torch.ones(64), torch.zeros(64, dtype=torch.int64))
    except (AttributeError, RuntimeError):  # torch is built without oneDNN, as for Apple's chips
        return None
    return bool((sums != 64 * 127 * 127).any())


def _narrowed(weight: Tensor, scales: Tensor) -> tuple[Tensor, Tensor]:
    """Shrink rows until no two neighbours sum past 128, which times 255 just fits in 16 bits.

    Most rows shrink by little or nothing, where 7-bit activations would double their error.
    """
    pairs = nn.functional.pad(weight.float(), (0, weight.shape[1] % 2)).unflatten(1, (-1, 2))
    largest = (pairs[..., 0] + pairs[..., 1]).abs().amax(dim=1, keepdim=True)
    factors = torch.where(largest > 128, 127 / largest, 1.0)
    return (weight * factors).round_().to(torch.int8), scales / factors
