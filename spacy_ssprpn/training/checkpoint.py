"""Weights, optimiser state and position in one safetensors file."""

import json
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import nn

from ..errors import ModelError
from ..files import atomic_path

FORMAT_VERSION = 2


class Position(NamedTuple):
    """The next batch to train on."""

    epoch: int = 0
    batch: int = 0


def _weights(module: nn.Module) -> dict[str, torch.Tensor]:
    # Unlike state_dict, this lists tied weights once.
    return dict(module.named_parameters()) | dict(module.named_buffers())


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
    """`run` describes the settings and data; a checkpoint of another run is refused."""
    remedy = "Delete it to start afresh, or choose another output folder."
    try:
        with safe_open(path, "pt") as file, torch.no_grad():
            header = json.loads(file.metadata()["checkpoint"])
            if header["format"] > FORMAT_VERSION:
                raise ModelError(f"{path} has format {header['format']}. Upgrade spacy-ssprpn.")
            if not _is_same_run(header, run):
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
    return Position(*header["position"])


def _is_same_run(header: dict, run: str) -> bool:
    """Format 1 digested the data in another way, so only its schedule can be compared."""
    if header["format"] == 1:
        return header["run"].rpartition(" {")[2] == run.rpartition(" {")[2]
    return header["run"] == run
