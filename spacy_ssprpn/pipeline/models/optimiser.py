"""AdamW with a slower rate for pretrained encoders, and what else shapes a training step."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from ...errors import SettingError
from ..encoders.base import Encoder
from ..labeller.heads import RolesetFeatures
from ..layers.basic import Dropout
from ..layers.device import has_fast_bfloat16, has_fast_int8
from ..layers.quantised import TrainableLinear


def make_optimiser(
    module: nn.Module, weight_decay: float = 0.01, betas: tuple[float, float] = (0.9, 0.98)
) -> torch.optim.Optimizer:
    scales = {
        parameter: part.rate_scale
        for part in module.modules()
        if isinstance(part, Encoder | RolesetFeatures)
        for parameter in part.parameters()
    }
    groups: dict[tuple[float, bool], list[nn.Parameter]] = {}
    for parameter in module.parameters():
        if parameter.requires_grad:
            groups.setdefault((scales.get(parameter, 1.0), parameter.ndim > 1), []).append(
                parameter
            )
    return torch.optim.AdamW(
        [
            {"params": parameters, "scale": scale, "weight_decay": weight_decay * is_matrix}
            for (scale, is_matrix), parameters in groups.items()
        ],
        betas=betas,
        fused=True,
    )


def take_step(
    optimiser: torch.optim.Optimizer, rate: float | Tensor, max_norm: float = 1.0, wait: bool = True
) -> Tensor:
    """Apply and clear the gradients. Without `wait`, the caller checks the norm returned.

    With a `rate` on the GPU, the step can be recorded in a CUDA graph.
    """
    for group in optimiser.param_groups:
        group.update(lr=rate * group["scale"], capturable=isinstance(rate, Tensor))
    parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
    norm = nn.utils.clip_grad_norm_(parameters, max_norm)
    try:
        if wait:
            check_finite(norm, float(rate))
        optimiser.step()
    finally:
        optimiser.zero_grad()
    return norm


def check_finite(norm: Tensor, rate: float) -> None:
    if not norm.isfinite():
        raise SettingError(
            f"Training has diverged: at a rate of {rate:.2g} the gradient is not a finite number. "
            "No model was saved. Lower the rate, and train again into a new folder."
        )


def mixed_precision(module: nn.Module, wanted: bool = True) -> torch.autocast:
    """Matrix products in bfloat16, where the hardware is faster at it."""
    device = next(module.parameters()).device
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and has_fast_bfloat16(device))


def multiply_in_int8(module: nn.Module) -> None:
    """Train a transformer with int8 products, on processors that lack the faster bfloat16."""
    device = next(module.parameters()).device
    for layer in module.modules():
        if isinstance(layer, TrainableLinear):
            layer.int8 = has_fast_int8(device) and not has_fast_bfloat16(device)


@contextmanager
def scale_dropout(models: Iterable[nn.Module], scale: float) -> Iterator[None]:
    """For one run. A model that sees each sentence once has little to overfit."""
    parts = {part for model in models for part in model.modules()}
    rates = {(part, "cut"): part.cut for part in parts if isinstance(part, Dropout)}
    shares = {
        (p, "word_dropout"): vars(p)["word_dropout"] for p in parts if "word_dropout" in vars(p)
    }
    for (part, name), value in (rates | shares).items():
        setattr(part, name, type(value)(scale * value))
    try:
        yield
    finally:
        for (part, name), value in (rates | shares).items():
            setattr(part, name, value)


class _ScaledRows(nn.Module):
    def __init__(self, scales: Tensor) -> None:
        super().__init__()
        self.scales = scales  # [rows, 1]

    def forward(self, stored: Tensor) -> Tensor:
        return stored * self.scales

    def right_inverse(self, weight: Tensor) -> Tensor:
        return weight / self.scales


@contextmanager
def hasten_rows(first_rows: Mapping[nn.Linear, int], factor: float) -> Iterator[None]:
    """Train each layer's rows from its `first_rows` on at `factor` times the rate.

    AdamW's steps have the same size at any scale, so storing a row smaller makes it move faster.
    """
    for layer, first in first_rows.items():
        scales = torch.ones_like(layer.weight[:, :1])
        scales[first:] = factor
        parametrize.register_parametrization(layer, "weight", _ScaledRows(scales))
    try:
        yield
    finally:
        for layer in first_rows:
            parametrize.remove_parametrizations(layer, "weight")
