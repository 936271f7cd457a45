"""Keeps the weights, the optimiser's state and the position of a run in one safetensors file."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import nn

from ..errors import ModelError
from ..files import atomic_path

FORMAT_VERSION = 3


class Position(NamedTuple):
    """Names the next batch to train on."""

    epoch: int = 0
    batch: int = 0


def _weights(module: nn.Module) -> dict[str, torch.Tensor]:
    """Return what training can change. Unlike `state_dict`, this lists tied weights once."""
    learning = {name: value for name, value in module.named_parameters() if value.requires_grad}
    return learning | dict(module.named_buffers())


def save_checkpoint(
    path: Path, run: str, position: Position, module: nn.Module, optimiser: torch.optim.Optimizer
) -> None:
    tensors = {f"weight/{name}": value for name, value in _weights(module).items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{index}/{name}": value for name, value in state.items()}
    header = json.dumps({"format": FORMAT_VERSION, "run": run, "position": position})
    with atomic_path(path) as scratch:
        plain = {name: value.detach().contiguous() for name, value in tensors.items()}
        save_file(plain, scratch, metadata={"checkpoint": header})


def load_checkpoint(
    path: Path, run: str, module: nn.Module, optimiser: torch.optim.Optimizer
) -> Position:
    """Restore a run. `run` describes its settings and data, and another run's file is refused."""
    remedy = "Delete it to start afresh, or choose another output folder."
    try:
        with safe_open(path, "pt") as file, torch.no_grad():
            header = json.loads(file.metadata()["checkpoint"])
            if header["format"] > FORMAT_VERSION:
                raise ModelError(f"{path} has format {header['format']}. Upgrade spacy-ssprpn.")
            if upgrade(header, run)["run"] != run:
                raise ModelError(f"{path} was made with other settings or data. {remedy}")
            for name, value in _weights(module).items():
                stored = file.get_tensor(f"weight/{name}")
                if stored.shape != value.shape:
                    raise ModelError(f"{path} was made for another network. {remedy}")
                value.copy_(stored)
            state: dict[int, dict[str, torch.Tensor]] = {}
            for key in file.keys():  # noqa: SIM118 (not a mapping)
                if key.startswith("optimiser/"):
                    _, index, name = key.split("/")
                    state.setdefault(int(index), {})[name] = file.get_tensor(key).clone()
    except (SafetensorError, KeyError, TypeError, json.JSONDecodeError) as error:
        raise ModelError(f"{path} is corrupt ({error}). {remedy}") from error
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    # The fused optimiser would read past the end of a state that is too small.
    if any(of["exp_avg"].shape != weight.shape for weight, of in optimiser.state.items()):
        raise ModelError(f"{path} was made for another network. {remedy}")
    return Position(*header["position"])


def upgrade(header: dict[str, Any], run: str) -> dict[str, Any]:
    """Accept a header of format 1 or 2 as that of `run` if their schedules agree.

    The rest of its description was a digest of settings that have since changed their form.
    """
    schedule, wanted = (each.rpartition(" {")[2] for each in (header["run"], run))
    if header["format"] < FORMAT_VERSION and schedule == wanted:
        return header | {"run": run}
    return header


def stored_names(path: Path) -> list[str]:
    """List the tensors of a checkpoint. One that is missing or corrupt has none."""
    with suppress(OSError, SafetensorError), safe_open(path, "pt") as file:
        return list(file.keys())
    return []
