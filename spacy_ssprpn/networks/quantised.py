"""Int8 layers for inference, with one scale for each row of weights."""

import torch
from torch import Tensor, nn

from .device import has_fast_int8


def quantise_rows(values: Tensor) -> tuple[Tensor, Tensor]:
    """[rows, width] -> int8 [rows, width] and scales [rows, 1], whose product is near `values`."""
    scales = values.abs().amax(dim=1, keepdim=True).clamp_min_(1e-12).div_(127)
    return (values / scales).round_().to(torch.int8), scales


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
        self._float_weight: Tensor | None = None

    @torch.no_grad()
    def forward(self, inputs: Tensor) -> Tensor:
        """[rows, input_width] -> [rows, width]"""
        if has_fast_int8(inputs.device):
            integers, scales = quantise_rows(inputs)
            sums = torch._int_mm(integers, self.weight.t()).float()
            return torch.addcmul(self.bias, sums.mul_(scales), self.scale.t(), out=sums)
        if self._float_weight is None or self._float_weight.device != inputs.device:
            self._float_weight = self.weight * self.scale
        return nn.functional.linear(inputs, self._float_weight, self.bias)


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
