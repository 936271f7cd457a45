"""AdamW with a slower rate for pretrained encoders."""

import torch
from torch import nn

from ..networks.device import has_fast_bfloat16
from ..networks.encoders.base import Encoder


def make_optimiser(
    module: nn.Module, weight_decay: float = 0.01, betas: tuple[float, float] = (0.9, 0.98)
) -> torch.optim.Optimizer:
    scales = {
        parameter: encoder.rate_scale
        for encoder in module.modules()
        if isinstance(encoder, Encoder)
        for parameter in encoder.parameters()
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


def take_step(optimiser: torch.optim.Optimizer, rate: float, max_norm: float = 1.0) -> None:
    """Apply and clear the gradients."""
    for group in optimiser.param_groups:
        group["lr"] = rate * group["scale"]
    parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
    nn.utils.clip_grad_norm_(parameters, max_norm)
    optimiser.step()
    optimiser.zero_grad()


def mixed_precision(module: nn.Module, wanted: bool = True) -> torch.autocast:
    """Matrix products in bfloat16, where the hardware is faster at it."""
    device = next(module.parameters()).device
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and has_fast_bfloat16(device))
