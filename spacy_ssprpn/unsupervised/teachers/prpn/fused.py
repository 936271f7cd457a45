"""Runs the reading network's recurrence on a GPU, in eight kernels a word instead of seventy."""

from typing import Any

import torch
from torch import Tensor
from triton import next_power_of_2

from . import kernels


class FusedRecurrence(torch.autograd.Function):
    """Computes what `reading._recur` does, from the same arguments, and its gradients."""

    @staticmethod
    def forward(
        ctx: Any,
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
        steps, batch, width = input_keys.shape
        input_keys, driven, gates = (v.contiguous() for v in (input_keys, driven, gates))
        joined, next_masks = torch.cat(weights), state_masks.roll(-1, 0)
        tape, ungated = driven.new_zeros(steps + 1, batch, 2 * width), torch.zeros_like(gates)
        keys, old_cells = driven.new_empty(2, steps, batch, width)
        previous, summaries = key_matrix.new_zeros(2, steps + 1, batch, width)
        recurrent = key_matrix.new_empty(steps, batch, 4 * width)
        sizes = (width, next_power_of_2(width))
        window = (steps, batch, *sizes, slots, next_power_of_2(slots))
        for t in range(steps):
            key = input_keys[t], previous[t] @ key_matrix.T, key_masks[t]
            read = keys[t], ungated, summaries[t], old_cells[t]
            kernels.attend[(batch,)](*key, tape, gates, *read, t, *window, num_warps=8)
            torch.mm(summaries[t], summary_matrix.T, out=recurrent[t])
            cell = recurrent[t], driven[t], old_cells[t], joined, next_masks[t]
            kernels.cell[(batch,)](*cell, tape[t + 1], previous[t + 1], *sizes)
        ctx.sizes, ctx.window, ctx.parts = sizes, window, [len(weight) for weight in weights]
        ctx.of_cell = recurrent, driven, old_cells, joined, next_masks
        ctx.of_attention = keys, key_masks, tape, gates, ungated
        ctx.of_products = key_matrix, summary_matrix, previous[:-1], summaries[:-1]
        return tape[1:, :, :width].contiguous()

    @staticmethod
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor | None, ...]:
        recurrent, driven, old_cells, joined, next_masks = ctx.of_cell
        keys, key_masks, tape, gates, ungated = ctx.of_attention
        key_matrix, summary_matrix, previous, summaries = ctx.of_products
        steps, batch, width = d_states.shape
        d_tape = torch.nn.functional.pad(d_states, (0, width, 0, 0, 1, 0)).contiguous()
        d_recurrent, d_driven = torch.empty_like(recurrent), torch.empty_like(driven)
        d_gates, d_weights = torch.zeros_like(gates), joined.new_zeros(batch, len(joined))
        d_keys, d_old_cell = previous.new_zeros(steps + 1, batch, width), torch.empty_like(keys[0])
        for t in reversed(range(steps)):
            cell = recurrent[t], driven[t], old_cells[t], joined, next_masks[t]
            d_after = d_tape[t + 1], d_keys[t + 1] @ key_matrix
            d_before = d_recurrent[t], d_driven[t], d_old_cell, d_weights
            kernels.cell_gradient[(batch,)](*cell, *d_after, *d_before, *ctx.sizes)
            d_after = d_recurrent[t] @ summary_matrix, d_old_cell
            read = keys[t], key_masks[t], tape, gates, ungated
            kernels.attend_gradient[(batch,)](
                *d_after, *read, d_tape, d_gates, d_keys[t], t, *ctx.window, num_warps=8
            )
        pairs = (d_keys[:-1], previous), (d_recurrent, summaries)
        d_matrices = [after.flatten(0, 1).T @ before.flatten(0, 1) for after, before in pairs]
        d_inputs = d_keys[:-1].to(tape.dtype), d_driven, d_gates
        return None, None, None, *d_inputs, *d_matrices, *d_weights.sum(0).split(ctx.parts)
