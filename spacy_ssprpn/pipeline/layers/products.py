"""Multiplies float matrices by int8 weights, with the fastest kernel that the device has."""

import timeit
from collections.abc import Callable
from functools import cache, partial

import torch
from torch import Tensor, nn

from .device import has_fast_int8, is_accelerator
from .shapes import bucket_padding
from .threads import one_thread

# Far from both a real kernel and a reference loop, so that noise cannot change the choice.
_REFERENCE_SLOWDOWN = 4
# The bytes after each quantised row, which hold its step and its least value as floats.
_TRAILER = 8


# A linear layer's function, from [rows, input width] to [rows, width].
Multiply = Callable[[Tensor], Tensor]


def choose_product(weight: Tensor, scales: Tensor, bias: Tensor) -> Multiply:
    """Return the fastest matrix multiplication for these int8 weights on their device."""
    is_aligned = weight.shape[1] % 4 == 0
    if is_aligned and not is_accelerator(weight.device) and (kind := product_kind()):
        return kind(weight, scales, bias)
    return partial(nn.functional.linear, weight=weight * scales, bias=bias)


class Product:
    """Multiplies in int8 with AVX-512 VNNI, after scaling each row of the input by itself.

    The sums are exact, so no row depends on its batch.
    """

    name = "VNNI"

    def __init__(self, weight: Tensor, scales: Tensor, bias: Tensor) -> None:
        """Take int8 weights [width, input width], their scales [width, 1], and the bias."""
        self._weight, self._scales, self._bias = weight.t(), scales.flatten(), bias
        self._floats = weight.shape[1] // 4, 1, 1
        self._totals = weight.sum(dim=1) * self._scales

    def __call__(self, inputs: Tensor) -> Tensor:
        # Made for embedding tables, this is torch's only operator that quantises rows in one call:
        # row ≈ least + step · levels, with levels from 0 to 255.
        levels = torch.ops.quantized.embedding_bag_byte_prepack.default(inputs)
        _, step, least = levels.view(torch.float32).split_with_sizes(self._floats, dim=1)
        sums = self._multiply(levels)
        return torch.addcmul(self._bias, sums, step, out=sums).addcmul_(least, self._totals)

    def _multiply(self, levels: Tensor) -> Tensor:
        """Multiply uint8 [rows, input width + trailer], leaving out each row's step."""
        sums = torch._int_mm(levels[:, :-_TRAILER], self._weight)
        return sums.view(torch.float32).copy_(sums).mul_(self._scales)


class PrepackedProduct(Product):
    """Multiplies by oneDNN's packed int8 weights, without VNNI or uint8 support in `_int_mm`."""

    name = "prepacked weights"

    def __init__(self, weight: Tensor, scales: Tensor, bias: Tensor) -> None:
        if _saturates():
            weight, scales = _narrowed(weight, scales)
        super().__init__(weight, scales, bias)
        self._packed = _prepacked(nn.functional.pad(weight, (0, _TRAILER)), self._scales)

    def _multiply(self, levels: Tensor) -> Tensor:
        if spare := bucket_padding(len(levels), sizes=8, least_step=1):
            return self._packed(nn.functional.pad(levels, (0, 0, 0, spare)))[:-spare]
        return self._packed(levels)


@cache
def product_kind() -> type[Product] | None:
    """Return the first kind of int8 product that is right and fast here, if there is one."""
    kinds = [Product] if has_fast_int8(torch.device("cpu")) else []
    return next(filter(_works, [*kinds, PrepackedProduct]), None)


def _works(kind: type[Product]) -> bool:
    weight = torch.full((256, 256), 127, dtype=torch.float32, device="cpu")
    inputs = torch.ones_like(weight[:64]).triu(1)  # most levels are 255, so 16 bits would overflow
    try:
        product = kind(weight.to(torch.int8), weight[:, :1] / 127, 0 * weight[0])
        outputs = product(inputs)
    except (AttributeError, RuntimeError):  # an operator is missing, as oneDNN for Apple's chips
        return False
    if not outputs.allclose(127 * inputs.sum(dim=1, keepdim=True), rtol=0.02):
        return False
    if torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512"):
        return True
    # Where oneDNN has no kernel it silently takes a reference loop, which only a clock shows.
    with one_thread():
        ours, plain = (
            min(timeit.repeat(job, number=1, repeat=4))
            for job in (partial(product, inputs), partial(torch.mm, inputs, weight))
        )
    return ours < _REFERENCE_SLOWDOWN * plain


def _prepacked(weight: Tensor, scales: Tensor) -> Callable[[Tensor], Tensor]:
    """Return oneDNN's product from uint8 [rows, input width] to float32 [rows, width]."""
    packed = torch.ops.onednn.qlinear_prepack(weight, None)
    zero_points = torch.zeros_like(scales, dtype=torch.int64)
    rest = 1.0, 0, packed, scales.float(), zero_points, None, 1.0, 0, torch.float32, "none", (), ""
    return lambda levels: torch.ops.onednn.qlinear_pointwise.default(levels, *rest)


@cache
def _saturates() -> bool:
    """Tell whether neighbouring products are first added in 16 bits, as AVX2 does."""
    weight = torch.full((64, 64), 127, dtype=torch.int8, device="cpu")
    multiply = _prepacked(weight, torch.ones_like(weight[0]))
    return bool((multiply(torch.full_like(weight, 255, dtype=torch.uint8)) != 64 * 127 * 255).any())


def _narrowed(weight: Tensor, scales: Tensor) -> tuple[Tensor, Tensor]:
    """Shrink rows until no two neighbours sum past 128, which times 255 just fits in 16 bits.

    Most rows shrink by little or nothing, where 7-bit activations would double their error.
    """
    pairs = nn.functional.pad(weight.float(), (0, weight.shape[1] % 2)).unflatten(1, (-1, 2))
    largest = (pairs[..., 0] + pairs[..., 1]).abs().amax(dim=1, keepdim=True)
    factors = torch.where(largest > 128, 127 / largest, 1.0)
    return (weight * factors).round_().to(torch.int8), scales / factors
