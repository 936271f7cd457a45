"""These layers keep their weights in int8, or multiply in it, with one scale for each row."""

from typing import Any

import torch
from torch import Tensor, nn

from .device import has_fast_int8
from .products import Multiply, choose_product


def quantise_rows(values: Tensor, in_place: bool = False) -> tuple[Tensor, Tensor]:
    """Round [rows, width] to int8, and return it with the scales [rows, 1] that restore it."""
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
    """Multiply two int8 matrices. The sums become floats in their own memory."""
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


class KeepsProduct(nn.Module):
    """Caches a layer's int8 multiplication, until the layer changes device or may be trained."""

    product: Multiply | None = None

    def train(self, mode: bool = True) -> Any:
        self.product = None
        return super().train(mode)

    def _apply(self, *given: Any, **named: Any) -> Any:
        self.product = None
        return super()._apply(*given, **named)

    def __getstate__(self) -> dict[str, Any]:
        """Leave the product out, since oneDNN's packed weights cannot be copied."""
        return vars(self) | {"product": None}


class QuantisedLinear(QuantisedRows, KeepsProduct):
    """Maps [rows, input width] to [rows, width] with fixed int8 weights."""

    bias: Tensor

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__(width, input_width)
        self.register_buffer("bias", torch.empty(width))

    def forward(self, inputs: Tensor) -> Tensor:
        if self.product is None:
            self.product = choose_product(self.weight, self.scale, self.bias)
        return self.product(inputs)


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
    """Computes inputs · weightᵀ + bias and both of its gradients with int8 products."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        weights, scales = quantise_rows(weight)
        context.save_for_backward(inputs, weights, scales)
        return _linear(*quantise_rows(inputs), weights, scales, bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (gradient,), (inputs, weights, scales) = gradients, context.saved_tensors
        # The product sums over the weights' rows, so their scales must go into the gradient first.
        errors, error_scales = quantise_rows(gradient * scales.t(), in_place=True)
        of_inputs = _product(errors, weights).mul_(error_scales)
        if not context.needs_input_grad[1]:
            return of_inputs, None, None
        columns, column_scales = quantise_rows((inputs * error_scales).t(), in_place=True)
        of_weight = _product(errors.t(), columns.t()).mul_(column_scales.t()).div_(scales)
        return of_inputs, of_weight, gradient.sum(dim=0)


class _FixedProduct(torch.autograd.Function):
    """Multiplies by weights that do not learn, with one ready product for each direction."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, there: Multiply, back: Multiply) -> Tensor:
        context.back = back
        return there(inputs)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return context.back(gradients[0].contiguous()), None, None


class TrainableLinear(nn.Linear, KeepsProduct):
    """Keeps float weights, and trains them with int8 products if `int8` is set.

    Weights that are fixed beside an adapter are quantised once, which always pays on a processor.
    """

    int8 = False

    def forward(self, inputs: Tensor) -> Tensor:
        if self.training and not self.weight.requires_grad and has_fast_int8(inputs.device):
            if self.product is None:
                there = choose_product(*quantise_rows(self.weight), self.bias)
                turned = self.weight.t().contiguous()
                back = choose_product(*quantise_rows(turned), torch.zeros(len(turned)))
                self.product = lambda rows: _FixedProduct.apply(rows.float(), there, back)
            return self.product(inputs)
        if self.int8 and self.training:
            return _Int8Product.apply(inputs, self.weight, self.bias)
        return super().forward(inputs)
