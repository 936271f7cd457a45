"""Layers that multiply in int8, with one scale for each row of weights."""

from typing import Any

import torch
from torch import Tensor, nn

from .device import has_fast_int8
from .kernels.mode import Derived, kernels_enabled
from .kernels.products import Product, product_kind


def quantise_rows(values: Tensor, in_place: bool = False) -> tuple[Tensor, Tensor]:
    """[rows, width] -> int8 [rows, width] and scales [rows, 1], whose product is near `values`."""
    # Memory traffic is the cost here, and two reads are cheaper than writing out `abs()`.
    largest = torch.maximum(values.amax(dim=1, keepdim=True), -values.amin(dim=1, keepdim=True))
    scales = largest.clamp_min_(1e-12).div_(127)
    return (values.div_(scales) if in_place else values / scales).round_().to(torch.int8), scales


def _linear(
    rows: Tensor, row_scales: Tensor, weight: Tensor, scales: Tensor, bias: Tensor
) -> Tensor:
    sums = _product(rows, weight.t()).mul_(row_scales)
    return torch.addcmul(bias, sums, scales.t(), out=sums)


def _product(left: Tensor, right: Tensor) -> Tensor:
    """Of two int8 matrices. The sums become floats where they lie."""
    sums = torch._int_mm(left, right)
    return sums.view(torch.float32).copy_(sums)


class QuantisedRows(nn.Module):
    weight: Tensor
    scale: Tensor

    def __init__(self, rows: int, width: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.empty(rows, width, dtype=torch.int8))
        self.register_buffer("scale", torch.empty(rows, 1))


class QuantisedEmbedding(QuantisedRows):
    def forward(self, ids: Tensor) -> Tensor:
        return self.weight.index_select(0, ids) * self.scale.index_select(0, ids)


class QuantisedLinear(QuantisedRows):
    """Inputs are scaled row by row and summed as integers, so no row depends on its batch."""

    bias: Tensor

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__(width, input_width)
        self.register_buffer("bias", torch.empty(width))
        self._product, self._float_weight = Derived[Product](), Derived[Tensor]()

    def forward(self, inputs: Tensor) -> Tensor:
        """[rows, input_width] -> [rows, width]"""
        weight = self.weight
        if kernels_enabled() and (kind := product_kind()):
            return self._product.get(lambda: kind(weight, self.scale, self.bias), [weight])(inputs)
        scale, bias = self.scale, self.bias
        with torch.no_grad():
            if has_fast_int8(inputs.device):
                return _linear(*quantise_rows(inputs), weight, scale, bias)
            floats = self._float_weight.get(lambda: weight * scale, [weight])
            return nn.functional.linear(inputs, floats, bias)


def quantise_state(state: dict[str, Tensor], target: nn.Module) -> dict[str, Tensor]:
    """Convert float weights for `target`, the same network built of quantised layers."""
    state = dict(state)
    for name, module in target.named_modules():
        if isinstance(module, QuantisedRows):
            state[f"{name}.weight"], state[f"{name}.scale"] = quantise_rows(state[f"{name}.weight"])
    return state


def dequantise_state(source: nn.Module) -> dict[str, Tensor]:
    state = dict(source.state_dict())
    for name, module in source.named_modules():
        if isinstance(module, QuantisedRows):
            state[f"{name}.weight"] = module.weight * state.pop(f"{name}.scale")
    return state


class _Int8Product(torch.autograd.Function):
    """inputs · weightᵀ + bias, with this product and both of its gradients summed in int8."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        weights, scales = quantise_rows(weight)
        context.save_for_backward(inputs, weights, scales)
        return _linear(*quantise_rows(inputs), weights, scales, bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        (gradient,), (inputs, weights, scales) = gradients, context.saved_tensors
        # A scale cannot leave a sum that runs over it, so it moves into the other factor.
        errors, error_scales = quantise_rows(gradient * scales.t(), in_place=True)
        columns, column_scales = quantise_rows((inputs * error_scales).t(), in_place=True)
        of_inputs = _product(errors, weights).mul_(error_scales)
        of_weight = _product(errors.t(), columns.t()).mul_(column_scales.t()).div_(scales)
        return of_inputs, of_weight, gradient.sum(dim=0)


class TrainableLinear(nn.Linear):
    """Float weights. With `int8` set, training multiplies in int8, as `QuantisedLinear` will."""

    int8 = False

    def forward(self, inputs: Tensor) -> Tensor:
        """[rows, input_width] -> [rows, width]"""
        if self.int8 and self.training:
            return _Int8Product.apply(inputs, self.weight, self.bias)
        return super().forward(inputs)
