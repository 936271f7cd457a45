"""Runs PRPN's reading network: an LSTM whose previous state is a gated summary of recent states."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, linear

from ....pipeline.layers.basic import Dropout, Linear

_unbuildable: set[Callable[..., Tensor]] = set()


def gated_softmax(scores: Tensor, gates: Tensor) -> Tensor:
    """Return the attention weights G exp(z) / Σ G exp(z), which are zero if all gates are shut."""
    weights = gates * (scores - scores.detach().amax(-1, keepdim=True)).exp()
    return weights / (weights.sum(-1, keepdim=True) + 1e-8)


class ReadingLayer(nn.Module):
    def __init__(
        self, input_width: int, width: int, slots: int, dropout: float, compiled: bool = False
    ) -> None:
        super().__init__()
        self.slots, self.compiled = slots, compiled
        self.key_from_input = Linear(input_width, width)
        self.key_from_state = nn.Linear(width, width, bias=False)
        self.from_input = Linear(input_width, 4 * width)
        self.from_summary = nn.Linear(width, 4 * width)
        self.input_norm, self.summary_norm = nn.LayerNorm(4 * width), nn.LayerNorm(4 * width)
        self.cell_norm = nn.LayerNorm(width)
        self.dropout = Dropout(dropout)

    def forward(self, inputs: Tensor, gates: Tensor) -> Tensor:
        """Map [steps, batch, input_width] and gates [batch, steps, steps] to each step's state."""
        kind, exact = inputs.device.type, self.from_summary.weight.dtype
        product = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else exact
        inputs = self.dropout(inputs)
        keys = self.key_from_input(inputs).to(exact)
        driven = self.input_norm(self.from_input(inputs).to(exact))
        state_masks, key_masks = self.dropout(keys.new_ones(2, *keys.shape))
        masks = state_masks, key_masks * keys.shape[-1] ** -0.5
        matrices = self.key_from_state.weight.to(product), self.from_summary.weight.to(product)
        norms = *self.summary_norm.parameters(), *self.cell_norm.parameters()
        weights = *matrices, self.from_summary.bias, *norms
        arguments: Any = self.slots, *masks, keys, driven, gates.to(exact), *weights
        faster = _fused if _can_fuse(keys) else _compiled if self.compiled else None
        with torch.autocast(kind, enabled=False):
            if faster and faster not in _unbuildable:
                try:
                    return faster(*arguments)
                except torch.OutOfMemoryError:
                    raise
                except Exception as error:  # a missing package, compiler or header
                    _unbuildable.add(faster)
                    reason = f"{type(error).__name__}: {error}".splitlines()[0]
                    news = "PRPN cannot build its fast kernels, and takes the plain, slower path"
                    print(f"{news} ({reason})", file=sys.stderr)
            return _recur(_cell, *arguments)


def _can_fuse(values: Tensor) -> bool:
    is_suitable = values.is_cuda and values.dtype == torch.float
    return is_suitable and torch.cuda.get_device_capability(values.device) >= (8, 0)


def _fused(*arguments: Any) -> Tensor:
    from .fused import FusedRecurrence

    return FusedRecurrence.apply(*arguments)


def _compiled(*arguments: Any) -> Tensor:
    return _recur(_compile(_cell, dynamic=True), *arguments)


_compile = cache(torch.compile)


def _recur(
    cell: Callable[..., tuple[Tensor, Tensor]],
    slots: int,
    state_masks: Tensor,
    key_masks: Tensor,
    input_keys: Tensor,
    driven: Tensor,
    gates: Tensor,
    key_matrix: Tensor,
    summary_matrix: Tensor,
    *weights: Tensor,
) -> Tensor:
    """Attend over the latest `slots` states and take an LSTM step, for one word after another."""
    states, cells = [torch.zeros_like(input_keys[0])], [torch.zeros_like(input_keys[0])]
    for t, (key, drive, gate) in enumerate(zip(input_keys, driven, gates.unbind(1), strict=True)):
        previous = (states[-1] * state_masks[t]).to(key_matrix.dtype)
        key = (key + linear(previous, key_matrix)) * key_masks[t]
        tape, cell_tape = torch.stack(states[-slots:], 1), torch.stack(cells[-slots:], 1)
        open_slots = gate[:, None, max(0, t + 1 - slots) : t + 1]
        attention = gated_softmax(key[:, None] @ tape.mT, open_slots)  # [batch, 1, slots]
        recurrent = linear((attention @ tape)[:, 0].to(summary_matrix.dtype), summary_matrix)
        state, new_cell = cell(recurrent, drive, (attention @ cell_tape)[:, 0], weights)
        states.append(state)
        cells.append(new_cell)
    return torch.stack(states[1:])


def _cell(
    recurrent: Tensor, driven: Tensor, old_cell: Tensor, weights: tuple[Tensor, ...]
) -> tuple[Tensor, Tensor]:
    """Take one LSTM step with layer normalisation, and return the new state and cell."""
    bias, gain, shift, cell_gain, cell_shift = weights
    valves = layer_norm(recurrent + bias, gain.shape, gain, shift) + driven
    sigmoids, update = valves.split(3 * len(cell_gain), -1)
    write, keep, show = sigmoids.sigmoid().chunk(3, -1)
    cell = torch.addcmul(keep * old_cell, write, update.tanh())
    return show * layer_norm(cell, cell_gain.shape, cell_gain, cell_shift).tanh(), cell
