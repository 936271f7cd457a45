"""PRPN's reading network: an LSTM whose previous state is a gated summary of its recent states.

Everything that does not depend on the previous step is computed for all steps at once, and so are
the weight gradients. The backward pass is written by hand, because autograd would copy the tape
of states at every step.
"""

import shutil
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ....pipeline.layers.basic import Dropout, Linear

_aten = torch.ops.aten
_NORM_EPSILON = 1e-5


def gated_softmax(scores: Tensor, gates: Tensor) -> tuple[Tensor, Tensor]:
    """Attention weights G exp(z) / Σ G exp(z), and the same without the factor G above the line."""
    exponentials = (scores - scores.detach().amax(-1, keepdim=True)).exp()
    ungated = exponentials / ((exponentials * gates).sum(-1, keepdim=True) + 1e-8)
    return ungated * gates, ungated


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
        """[steps, batch, input_width] and gates [batch, steps, steps] -> [steps, batch, width]"""
        kind, exact = inputs.device.type, self.from_summary.weight.dtype
        product = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else exact
        inputs = self.dropout(inputs)
        keys = self.key_from_input(inputs).to(exact)
        driven = self.input_norm(self.from_input(inputs).to(exact))
        state_masks, key_masks = self.dropout(keys.new_ones(2, *keys.shape))
        if _can_fuse(keys):
            from .fused import FusedRecurrence

            recur = partial(FusedRecurrence.apply, self.slots)
        else:
            recur = partial(_Recurrence.apply, _Plan(self.slots, *_cell_functions(self.compiled)))
        with torch.autocast(kind, enabled=False):
            return recur(
                state_masks,
                key_masks * keys.shape[-1] ** -0.5,
                keys,
                driven,
                gates.to(exact),
                self.key_from_state.weight.to(product),
                self.from_summary.weight.to(product),
                self.from_summary.bias,
                *self.summary_norm.parameters(),
                *self.cell_norm.parameters(),
            )


def _can_fuse(values: Tensor) -> bool:
    return values.is_cuda and values.dtype == torch.float and _has_triton(values.device)


@cache
def _has_triton(device: torch.device) -> bool:
    """It comes with torch on Linux, and builds its launcher with a C compiler."""
    has_compiler = shutil.which("gcc") or shutil.which("clang")
    is_recent = torch.cuda.get_device_capability(device) >= (8, 0)
    return bool(find_spec("triton") and has_compiler and is_recent)


def _cell(
    recurrent: Tensor, driven: Tensor, old_cell: Tensor, weights: tuple[Tensor, ...]
) -> tuple[Tensor, Tensor, tuple[Tensor, ...]]:
    """One LSTM step with layer normalisation: the state, the cell, and what the gradient needs."""
    bias, gain, shift, cell_gain, cell_shift = weights
    recurrent = recurrent + bias
    normed, *moments = torch.native_layer_norm(recurrent, gain.shape, gain, shift, _NORM_EPSILON)
    valves = (normed + driven).split(3 * len(cell_gain), -1)
    sigmoids, update = valves[0].sigmoid(), valves[1].tanh()
    write, keep, show = sigmoids.chunk(3, -1)
    cell = torch.addcmul(keep * old_cell, write, update)
    shown, *cell_moments = torch.native_layer_norm(
        cell, cell_gain.shape, cell_gain, cell_shift, _NORM_EPSILON
    )
    shown = shown.tanh()
    kept = (recurrent, old_cell, sigmoids, update, cell, shown, *moments, *cell_moments)
    return show * shown, cell, kept


def _cell_gradient(
    d_state: Tensor, d_cell: Tensor, kept: tuple[Tensor, ...], weights: tuple[Tensor, ...]
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The gradients of `_cell`'s arguments, those of the weights joined into one vector."""
    recurrent, old_cell, sigmoids, update, cell, shown, mean, spread, *cell_moments = kept
    _, gain, shift, cell_gain, cell_shift = weights
    write, keep, show = sigmoids.chunk(3, -1)
    d_shown = _aten.tanh_backward(d_state * show, shown)
    through_norm, *d_cell_norm = _aten.native_layer_norm_backward(
        d_shown, cell, cell_gain.shape, *cell_moments, cell_gain, cell_shift, [True] * 3
    )
    d_cell = d_cell + through_norm
    d_sigmoids = torch.cat([d_cell * update, d_cell * old_cell, d_state * shown], -1)
    d_driven = torch.cat(
        [_aten.sigmoid_backward(d_sigmoids, sigmoids), _aten.tanh_backward(d_cell * write, update)],
        -1,
    )
    d_recurrent, *d_norm = _aten.native_layer_norm_backward(
        d_driven, recurrent, gain.shape, mean, spread, gain, shift, [True] * 3
    )
    d_weights = torch.cat([d_recurrent.sum(0), *d_norm, *d_cell_norm])
    return d_recurrent, d_driven, d_cell * keep, d_weights


@cache
def _cell_functions(compiled: bool) -> tuple[Callable[..., Any], Callable[..., Any]]:
    if compiled and (shutil.which("g++") or shutil.which("clang++")):
        return torch.compile(_cell, dynamic=True), torch.compile(_cell_gradient, dynamic=True)
    return _cell, _cell_gradient


class _Plan(NamedTuple):
    slots: int
    cell: Callable[..., Any]
    cell_gradient: Callable[..., Any]


class _Recurrence(torch.autograd.Function):
    """Row p of the tape holds the state and the cell of step p - 1, so row 0 is zero."""

    @staticmethod
    def forward(
        ctx: Any,
        plan: _Plan,
        state_masks: Tensor,
        key_masks: Tensor,
        input_keys: Tensor,
        driven: Tensor,
        gates: Tensor,
        key_matrix: Tensor,
        summary_matrix: Tensor,
        *weights: Tensor,
    ) -> Tensor:
        steps, batch, width = input_keys.shape
        tape = driven.new_zeros(batch, steps + 1, 2 * width)
        keys = driven.new_empty(batch, steps, width)
        attention, ungated = torch.zeros_like(gates), torch.zeros_like(gates)
        previous, summaries = key_matrix.new_empty(2, steps, batch, width)
        ctx.kept = []
        for t in range(steps):
            seen = slice(max(0, t + 1 - plan.slots), t + 1)
            previous[t] = tape[:, t, :width] * state_masks[t]
            keys[:, t] = (input_keys[t] + previous[t] @ key_matrix.T) * key_masks[t]
            scores = (keys[:, t, None] @ tape[:, seen, :width].mT)[:, 0]
            attention[:, t, seen], ungated[:, t, seen] = gated_softmax(scores, gates[:, t, seen])
            summaries[t], old_cell = (attention[:, t, None, seen] @ tape[:, seen])[:, 0].chunk(2, 1)
            recurrent = summaries[t] @ summary_matrix.T
            state, cell, kept = plan.cell(recurrent, driven[t], old_cell, weights)
            tape[:, t + 1, :width], tape[:, t + 1, width:] = state, cell
            ctx.kept.append(kept)
        ctx.plan, ctx.history = plan, (tape, keys, attention, ungated, previous, summaries)
        ctx.save_for_backward(state_masks, key_masks, key_matrix, summary_matrix, *weights)
        return tape[:, 1:, :width].transpose(0, 1).contiguous()

    @staticmethod
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor | None, ...]:
        state_masks, key_masks, key_matrix, summary_matrix, *weights = ctx.saved_tensors
        tape, keys, attention, ungated, previous, summaries = ctx.history
        plan, (steps, batch, width) = ctx.plan, d_states.shape
        d_read = tape.new_empty(batch, steps, 2 * width)
        d_scores, d_gates = torch.zeros_like(attention), torch.zeros_like(attention)
        d_keys = key_matrix.new_empty(steps, batch, width)
        d_recurrent = key_matrix.new_empty(steps, batch, 4 * width)
        d_driven = tape.new_empty(steps, batch, 4 * width)
        sizes = [len(weight) for weight in weights]
        d_weights = tape.new_zeros(sum(sizes))
        for t in reversed(range(steps)):
            d_state, d_cell = d_states[t], torch.zeros_like(d_states[t])
            if t + 1 < steps:
                # Collecting from the steps that read this one is cheaper than scattering to it.
                readers = slice(t + 1, t + 1 + plan.slots)
                d_row = (_column(attention, readers) @ d_read[:, readers])[:, 0]
                d_state = d_state + d_row[:, :width]
                d_state += (_column(d_scores, readers) @ keys[:, readers])[:, 0]
                d_state += (d_keys[t + 1] @ key_matrix) * state_masks[t + 1]
                d_cell = d_row[:, width:].contiguous()
            d_recurrent[t], d_driven[t], d_read[:, t, width:], d_step = plan.cell_gradient(
                d_state, d_cell, ctx.kept[t], tuple(weights)
            )
            d_weights += d_step
            d_read[:, t, :width] = d_recurrent[t] @ summary_matrix
            seen = slice(max(0, t + 1 - plan.slots), t + 1)
            centred = (d_read[:, t, None] @ tape[:, seen].mT)[:, 0]
            centred -= (centred * attention[:, t, seen]).sum(-1, keepdim=True)
            d_gates[:, t, seen] = centred * ungated[:, t, seen]
            d_scores[:, t, seen] = centred * attention[:, t, seen]
            d_keys[t] = (d_scores[:, t, None, seen] @ tape[:, seen, :width])[:, 0] * key_masks[t]
        d_matrices = _summed_outer(d_keys, previous), _summed_outer(d_recurrent, summaries)
        d_inputs = d_keys.to(tape.dtype), d_driven, d_gates
        return None, None, None, *d_inputs, *d_matrices, *d_weights.split(sizes)


def _column(weights: Tensor, readers: slice) -> Tensor:
    """[batch, 1, readers]: what each reader gave to the tape row at which the readers start."""
    return weights[:, None, readers, readers.start].contiguous()


def _summed_outer(outputs: Tensor, inputs: Tensor) -> Tensor:
    return outputs.flatten(0, 1).T @ inputs.flatten(0, 1)
