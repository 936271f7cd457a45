"""Takes training steps with AdamW, in the precision that the hardware is fastest at."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from ...errors import SettingError
from ..layers.basic import Dropout
from ..layers.device import has_fast_bfloat16, has_fast_int8
from ..layers.quantised import TrainableLinear


def make_optimiser(
    module: nn.Module, weight_decay: float = 0.01, betas: tuple[float, float] = (0.9, 0.98)
) -> torch.optim.Optimizer:
    """Return AdamW for the module. A part with a `rate_scale` learns that much faster."""
    scales = {
        parameter: scale
        for part in module.modules()
        if (scale := getattr(part, "rate_scale", None)) is not None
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
    """Return a context with products in bfloat16, where the hardware is faster at it."""
    device = next(module.parameters()).device
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and has_fast_bfloat16(device))


def multiply_in_int8(module: nn.Module) -> None:
    """Train a transformer with int8 products, on processors that lack the faster bfloat16."""
    device = next(module.parameters()).device
    for layer in module.modules():
        if isinstance(layer, TrainableLinear):
            layer.int8 = has_fast_int8(device) and not has_fast_bfloat16(device)


def scale_dropout(models: Iterable[nn.Module], scale: float) -> None:
    """Scale the dropout rates for this run. A model that sees a sentence once cannot overfit it."""
    for part in nn.ModuleList(models).modules():
        if isinstance(part, Dropout):
            part.scale = scale
