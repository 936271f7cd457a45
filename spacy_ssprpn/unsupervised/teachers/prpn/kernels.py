"""Takes one step of the reading network in Triton, with one program for each sentence.

A pointer is to the step's own [batch, ...] values, but for the tape, which is
[steps + 1, batch, 2 * width], and the gates and attention, which are [batch, steps, steps].
`units` and `rows` are the width and the slots, rounded up to powers of two.
"""

# Triton takes any annotation of an argument for its own.
# mypy: ignore-errors

import triton
import triton.language as tl
from triton.language import constexpr

_stepwise = triton.jit(do_not_specialize=["t", "steps", "batch"])


@triton.jit
def _own(width: constexpr, units: constexpr):
    """Return this sentence's offsets in a [batch, width] tensor, and which of them exist."""
    return tl.program_id(0) * width + tl.arange(0, units), tl.arange(0, units) < width


@triton.jit
def _window(t, steps, batch, width: constexpr, units: constexpr, slots: constexpr, rows: constexpr):
    """Return the offsets and masks of the latest states, [rows, units], and their gates, [rows]."""
    sentence, back, unit = tl.program_id(0), tl.arange(0, rows), tl.arange(0, units)[None, :]
    seen = (back < slots) & (back <= t)
    on_tape = ((t - back)[:, None] * batch + sentence) * 2 * width + unit
    return on_tape, seen[:, None] & (unit < width), (sentence * steps + t) * steps + t - back, seen


@triton.jit
def _load(pointers, exist):
    return tl.load(pointers, exist, 0.0).to(tl.float32)


@_stepwise
def attend(
    input_key, state_key, key_mask, tape, gates, key_out, ungated_out, summary, old_cell,
    t, steps, batch, width: constexpr, units: constexpr, slots: constexpr, rows: constexpr,
):  # fmt: skip
    own, real = _own(width, units)
    on_tape, exist, in_gates, seen = _window(t, steps, batch, width, units, slots, rows)
    key = (_load(input_key + own, real) + _load(state_key + own, real)) * _load(
        key_mask + own, real
    )
    states, gate = _load(tape + on_tape, exist), _load(gates + in_gates, seen)
    scores = tl.where(seen, tl.sum(states * key[None, :], 1), float("-inf"))
    exponentials = tl.exp(scores - tl.max(scores, 0))
    ungated = exponentials / (tl.sum(exponentials * gate, 0) + 1e-8)
    weights = (ungated * gate)[:, None]
    tl.store(key_out + own, key, real)
    tl.store(ungated_out + in_gates, ungated, seen)
    tl.store(summary + own, tl.sum(weights * states, 0), real)
    tl.store(old_cell + own, tl.sum(weights * _load(tape + on_tape + width, exist), 0), real)


@_stepwise
def attend_gradient(
    d_summary, d_old_cell, key, key_mask, tape, gates, ungated, d_tape, d_gates, d_key,
    t, steps, batch, width: constexpr, units: constexpr, slots: constexpr, rows: constexpr,
):  # fmt: skip
    own, real = _own(width, units)
    on_tape, exist, in_gates, seen = _window(t, steps, batch, width, units, slots, rows)
    d_read, d_kept = _load(d_summary + own, real)[None, :], _load(d_old_cell + own, real)[None, :]
    states, free = _load(tape + on_tape, exist), _load(ungated + in_gates, seen)
    weights = free * _load(gates + in_gates, seen)
    centred = tl.sum(d_read * states + d_kept * _load(tape + on_tape + width, exist), 1)
    centred -= tl.sum(centred * weights, 0)
    d_scores = (centred * weights)[:, None]
    tl.store(d_gates + in_gates, centred * free, seen)
    tl.store(d_key + own, tl.sum(d_scores * states, 0) * _load(key_mask + own, real), real)
    d_states = weights[:, None] * d_read + d_scores * _load(key + own, real)[None, :]
    tl.store(d_tape + on_tape, _load(d_tape + on_tape, exist) + d_states, exist)
    d_cells = _load(d_tape + on_tape + width, exist) + weights[:, None] * d_kept
    tl.store(d_tape + on_tape + width, d_cells, exist)


@triton.jit
def _tanh(values):
    return 2 * tl.sigmoid(2 * values) - 1


@triton.jit
def _standardise(values, exist, count):
    centred = tl.where(exist, values - tl.sum(values) / count, 0.0)
    scale = tl.rsqrt(tl.sum(centred * centred) / count + 1e-5)
    return centred * scale, scale


@triton.jit
def _standardise_gradient(d_standard, standard, scale, count):
    along = tl.sum(d_standard) + standard * tl.sum(d_standard * standard)
    return (d_standard - along / count) * scale


@triton.jit
def _valves(width: constexpr, units: constexpr):
    """Return each LSTM gate's index [4, 1], and its offsets [4, units] in a weight and a batch."""
    valve, unit = tl.arange(0, 4)[:, None], tl.arange(0, units)[None, :]
    in_weight = valve * width + unit
    return valve, in_weight, tl.program_id(0) * 4 * width + in_weight, (unit < width) & (valve < 4)


@triton.jit
def _cell(recurrent, driven, old_cell, weights, width: constexpr, units: constexpr):
    """Take an LSTM step. `weights` are the valves' bias, gain and shift, then the cell's two."""
    own, real = _own(width, units)
    valve, in_weight, in_batch, exist = _valves(width, units)
    summed = _load(recurrent + in_batch, exist) + _load(weights + in_weight, exist)
    standard, scale = _standardise(summed, exist, 4 * width)
    opened = standard * _load(weights + 4 * width + in_weight, exist)
    opened += _load(weights + 8 * width + in_weight, exist) + _load(driven + in_batch, exist)
    opened = tl.where(valve == 3, _tanh(opened), tl.sigmoid(opened))
    old = _load(old_cell + own, real)
    cell = _pick(opened, 1) * old + _pick(opened, 0) * _pick(opened, 3)
    cell_standard, cell_scale = _standardise(cell, real, width)
    cell_weights = weights + 12 * width + tl.arange(0, units)
    shown = _tanh(cell_standard * _load(cell_weights, real) + _load(cell_weights + width, real))
    return standard, scale, opened, old, cell, cell_standard, cell_scale, shown


@triton.jit
def _pick(valves, index: constexpr):
    return tl.sum(tl.where(tl.arange(0, 4)[:, None] == index, valves, 0.0), 0)


@triton.jit
def cell(
    recurrent, driven, old_cell, weights, next_mask, tape_row, masked_state,
    width: constexpr, units: constexpr,
):  # fmt: skip
    own, real = _own(width, units)
    kept = _cell(recurrent, driven, old_cell, weights, width, units)
    state, on_tape = _pick(kept[2], 2) * kept[7], own + tl.program_id(0) * width
    tl.store(tape_row + on_tape, state, real)
    tl.store(tape_row + on_tape + width, kept[4], real)
    tl.store(masked_state + own, state * _load(next_mask + own, real), real)


@triton.jit
def cell_gradient(
    recurrent, driven, old_cell, weights, next_mask, d_tape_row, d_masked_state,
    d_recurrent, d_driven, d_old_cell, d_weights, width: constexpr, units: constexpr,
):  # fmt: skip
    """Take a step's gradient, and add that of the weights to the sentence's row of `d_weights`."""
    own, real = _own(width, units)
    valve, in_weight, in_batch, exist = _valves(width, units)
    standard, scale, opened, old, new, cell_standard, cell_scale, shown = _cell(
        recurrent, driven, old_cell, weights, width, units
    )
    on_tape, of_cell = own + tl.program_id(0) * width, 12 * width + tl.arange(0, units)
    d_state = _load(d_tape_row + on_tape, real)
    d_state += _load(d_masked_state + own, real) * _load(next_mask + own, real)
    d_shown = d_state * _pick(opened, 2) * (1 - shown * shown)
    d_standard = d_shown * _load(weights + of_cell, real)
    d_cell = _standardise_gradient(d_standard, cell_standard, cell_scale, width)
    d_cell = tl.where(real, d_cell + _load(d_tape_row + on_tape + width, real), 0.0)
    d_opened = tl.where(valve == 0, (d_cell * _pick(opened, 3))[None, :], (d_cell * old)[None, :])
    d_opened = tl.where(valve == 2, (d_state * shown)[None, :], d_opened)
    d_opened = tl.where(valve == 3, (d_cell * _pick(opened, 0))[None, :], d_opened)
    d_valves = d_opened * tl.where(valve == 3, 1 - opened * opened, opened * (1 - opened))
    d_normed = d_valves * _load(weights + 4 * width + in_weight, exist)
    d_summed = _standardise_gradient(d_normed, standard, scale, 4 * width)
    tl.store(d_recurrent + in_batch, d_summed, exist)
    tl.store(d_driven + in_batch, d_valves, exist)
    tl.store(d_old_cell + own, d_cell * _pick(opened, 1), real)
    d_own = d_weights + tl.program_id(0) * 14 * width
    _add(d_own + in_weight, d_summed, exist)
    _add(d_own + 4 * width + in_weight, d_valves * standard, exist)
    _add(d_own + 8 * width + in_weight, d_valves, exist)
    _add(d_own + of_cell, d_shown * cell_standard, real)
    _add(d_own + of_cell + width, d_shown, real)


@triton.jit
def _add(pointers, values, exist):
    tl.store(pointers, _load(pointers, exist) + values, exist)
