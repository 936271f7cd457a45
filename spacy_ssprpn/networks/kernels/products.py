"""oneDNN's int8 matrix product, on activations that are scaled row by row."""

import timeit
from collections.abc import Callable
from functools import cache, partial

import torch
from torch import Tensor, nn

from ..device import has_fast_int8
from .threads import one_thread

# The weights are read once for this many rows, and more rows would leave the cache.
BEST_ROWS = 512
# Far from both a real kernel and a reference loop, so that noise cannot change the choice.
_REFERENCE_SLOWDOWN = 4


def quantise_rows(values: Tensor, in_place: bool = False) -> tuple[Tensor, Tensor]:
    """[rows, width] -> int8 [rows, width] and scales [rows, 1], whose product is near `values`."""
    # Memory traffic is the cost here, and two reads are cheaper than writing out `abs()`.
    largest = torch.maximum(values.amax(dim=1, keepdim=True), -values.amin(dim=1, keepdim=True))
    scales = largest.clamp_min_(1e-12).div_(127)
    return (values.div_(scales) if in_place else values / scales).round_().to(torch.int8), scales


class Product:
    """A linear layer in int8. Its sums are exact, so no row depends on its batch.

    This kind needs AVX-512 VNNI. It takes any shape, and no copy of the weights.
    """

    name = "VNNI"
    dtype = torch.int8  # of the activations
    zero_point = 0

    def __init__(self, weight: Tensor, scales: Tensor, bias: Tensor) -> None:
        """`weight` is int8 [width, input width], and `scales` is [width, 1]."""
        self._weight, self.scales, self.bias = weight.t(), scales.flatten(), bias

    def __call__(self, inputs: Tensor) -> Tensor:
        """[rows, input width] -> [rows, width]"""
        values, scales = quantise_rows(inputs)
        if self.zero_point:
            values = nn.functional.pad(values, (0, 0, 0, self.rows_for(len(values)) - len(values)))
            values = values.view(self.dtype).add_(self.zero_point)
        sums = self.sums(values)[: len(inputs)]
        if not sums.is_floating_point():
            sums = sums.view(torch.float32).copy_(sums)
        return torch.addcmul(self.bias, sums.mul_(scales), self.scales, out=sums)

    @staticmethod
    def rows_for(rows: int) -> int:
        """How many rows `sums` should get. The extra ones may hold anything."""
        return rows

    def sums(self, values: Tensor) -> Tensor:
        """[rows, width], as int32 or float32."""
        return torch._int_mm(values, self._weight)


class PrepackedProduct(Product):
    """For other processors. oneDNN compiles and keeps a kernel for each shape, so there are few."""

    name = "prepacked weights"
    dtype = torch.uint8  # signed activations would get a reference loop, a thousand times as slow
    zero_point = 128

    def __init__(self, weight: Tensor, scales: Tensor, bias: Tensor) -> None:
        if _saturates():
            weight, scales = _narrowed(weight, scales)
        super().__init__(weight, scales, bias)
        # Given the zero point, oneDNN would work this out again at every call.
        self._multiply = _prepacked(weight, -self.zero_point * weight.sum(dim=1).float())

    @staticmethod
    def rows_for(rows: int) -> int:
        return rows + -rows % (4 if rows <= 32 else 16 if rows <= 128 else 32)

    def sums(self, values: Tensor) -> Tensor:
        if len(values) <= BEST_ROWS:
            return self._multiply(values)
        return torch.cat([self._multiply(part) for part in values.split(BEST_ROWS)])


def product_kind() -> type[Product] | None:
    """The faster kind on this processor, or None if torch has neither for it."""
    if has_fast_int8(torch.device("cpu")):
        return Product
    return PrepackedProduct if _saturates() is not None and _is_optimised() else None


def _prepacked(weight: Tensor, offsets: Tensor) -> Callable[[Tensor], Tensor]:
    """uint8 [rows, input width] -> float32 [rows, width]: the sums plus `offsets`."""
    packed = torch.ops.onednn.qlinear_prepack(weight, None)
    unscaled = torch.ones_like(offsets), torch.zeros_like(offsets, dtype=torch.int64)
    rest = 1.0, 0, packed, *unscaled, offsets, 1.0, 0, torch.float32, "none", (), ""
    return lambda values: torch.ops.onednn.qlinear_pointwise.default(values, *rest)


@cache
def _saturates() -> bool | None:
    """Whether neighbouring products are first added in 16 bits, as AVX2 does. None: it failed."""
    weight = torch.full((64, 64), 127, dtype=torch.int8, device="cpu")
    try:
        sums = _prepacked(weight, 0 * weight[0].float())(
            torch.full_like(weight, 255, dtype=torch.uint8)
        )
    except (AttributeError, RuntimeError):  # torch is built without oneDNN, as for Apple's chips
        return None
    return bool((sums != 64 * 127 * 255).any())


@cache
def _is_optimised() -> bool:
    """Where oneDNN has no kernel it silently takes a reference loop, which only a clock shows."""
    if torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512"):
        return True
    weight = torch.ones(256, 256, dtype=torch.float32, device="cpu")
    inputs = weight[:64]
    in_int8 = partial(_prepacked(weight.to(torch.int8), weight[0]), inputs.to(torch.uint8))
    with one_thread():
        ours, plain = (
            min(timeit.repeat(job, number=1, repeat=4))
            for job in (in_int8, partial(torch.mm, inputs, weight))
        )
    return ours < _REFERENCE_SLOWDOWN * plain


def _narrowed(weight: Tensor, scales: Tensor) -> tuple[Tensor, Tensor]:
    """Shrink rows until no two neighbours sum past 128, which times 255 just fits in 16 bits.

    Most rows shrink by little or nothing, where 7-bit activations would double their error.
    """
    pairs = nn.functional.pad(weight.float(), (0, weight.shape[1] % 2)).unflatten(1, (-1, 2))
    largest = (pairs[..., 0] + pairs[..., 1]).abs().amax(dim=1, keepdim=True)
    factors = torch.where(largest > 128, 127 / largest, 1.0)
    return (weight * factors).round_().to(torch.int8), scales / factors
