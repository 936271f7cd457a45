"""Small building blocks that several networks share."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from .device import is_wide
from .kernels.mode import Derived, kernels_enabled
from .kernels.products import Product, product_kind
from .kernels.shapes import filler
from .quantised import quantise_rows

IGNORED = -100  # the target that torch's cross-entropy skips

Arrays = TypeVar("Arrays")
# A numpy array, which a worker process can make, until `to_device` turns it into a tensor.
Array = Any


def padded(rows: Sequence[Sequence[int]], fill: int = 0) -> Array:
    """[rows, longest row]"""
    if len(set(map(len, rows))) == 1:
        return np.array(rows, np.int64)
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    table = np.full((len(rows), lengths.max()), fill, dtype=np.int64)
    table[np.arange(table.shape[1]) < lengths[:, None]] = list(chain.from_iterable(rows))
    return table


def to_device(value: Arrays, device: torch.device) -> Arrays:
    """Make tensors of an array, or of those within named tuples. The host does not wait."""
    moved: Any = value
    if isinstance(value, np.ndarray):
        moved = torch.from_numpy(value)
        if device.type == "cuda":
            moved = moved.pin_memory()
        # Apple's GPU could read the array after it has been freed.
        moved = moved.to(device, non_blocking=device.type != "mps")
    elif isinstance(value, tuple) and hasattr(value, "_fields"):
        moved = type(value)(*(to_device(part, device) for part in value))
    return moved


def pad_ids(rows: Sequence[Sequence[int]], device: torch.device, fill: int = 0) -> Tensor:
    """[rows, longest row]"""
    return to_device(padded(rows, fill), device)


def length_mask(lengths: Tensor, size: int) -> Tensor:
    """[batch, size], true on real positions."""
    return torch.arange(size, device=lengths.device) < lengths[:, None]


def with_previous(states: Tensor) -> Tensor:
    """[batch, words, width] -> [batch, words, 2 width]: both sides of the gap before each word."""
    return torch.cat([nn.functional.pad(states, (0, 0, 1, 0))[:, :-1], states], dim=-1)


class Linear(nn.Linear):
    """`nn.Linear` that repeats its shapes under mixed precision; see `filler`."""

    def forward(self, inputs: Tensor) -> Tensor:
        if not torch.is_autocast_enabled("cpu"):
            return super().forward(inputs)
        rows = inputs.flatten(0, -2).bfloat16()
        filled = nn.functional.pad(rows, (0, 0, 0, filler(len(rows))))
        return super().forward(filled)[: len(rows)].view(*inputs.shape[:-1], self.out_features)


class StateLinear(Linear):
    """A head's layer over an encoder's states, which multiplies in int8 under the kernels.

    Deeper layers stay in float32: their inputs vary with the batch in the last bit, and rounding
    to int8 would magnify that.
    """

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__(input_width, width)
        self._product = Derived[Product]()

    def forward(self, inputs: Tensor) -> Tensor:
        if not (kernels_enabled() and (kind := product_kind())):
            return super().forward(inputs)
        weight, bias = self.weight, self.bias
        product = self._product.get(lambda: kind(*quantise_rows(weight), bias), (weight, bias))
        return product(inputs.flatten(0, -2)).view(*inputs.shape[:-1], self.out_features)


def _trains_on_processor(values: Tensor) -> bool:
    """There, GELU and the LSTM must not give oneDNN ever new shapes; see `kernels.shapes`."""
    return values.requires_grad and not is_wide(values.device)


def gelu(values: Tensor) -> Tensor:
    """For tensors whose shapes do not repeat. `ndtr` does without oneDNN, as does a transpose."""
    if kernels_enabled():
        return nn.functional.gelu(values.transpose(0, -1)).transpose(0, -1)
    if _trains_on_processor(values):
        return (values * torch.special.ndtr(values.float())).to(values.dtype)
    return nn.functional.gelu(values)


class Gelu(nn.Module):
    def forward(self, values: Tensor) -> Tensor:
        return gelu(values)


class Dropout(nn.Module):
    """Dropout that draws eight mask values with each random number.

    On a CPU, torch's own takes as long as the matrix product before it.
    """

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.cut = round(256 * rate)

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.cut:
            return values
        if is_wide(values.device):
            return nn.functional.dropout(values, self.cut / 256)
        draws = torch.empty(values.numel() // 8 + 1, dtype=torch.int64, device=values.device)
        noise = draws.random_(-(2**63), None).view(torch.uint8)[: values.numel()]
        keep = (noise >= self.cut).view(torch.uint8).view(values.shape).to(values.dtype)
        return values * keep.mul_(256 / (256 - self.cut))


class BiLstm(nn.Module):
    """One bidirectional layer that padding cannot reach.

    Reversing each sentence in place keeps the fast kernels that packed sequences lose.
    """

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(input_width, width // 2, batch_first=True)
        self.leftward = nn.LSTM(input_width, width // 2, batch_first=True)
        self._stacked = Derived[Tensor]()

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """[batch, words, input_width] -> [batch, words, width]"""
        batch, size = inputs.shape[:2]
        steps = torch.arange(size, device=inputs.device)
        rows = size * torch.arange(batch, device=inputs.device)[:, None]
        mirror = (rows + (lengths[:, None] - 1 - steps) % size).flatten()

        def reverse(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror).view(batch, size, -1)

        if kernels_enabled():
            rightward, leftward = self._step_both(torch.stack([inputs, reverse(inputs)]))
        else:
            leftward = self._run(self.leftward, reverse(inputs))
            rightward = self._run(self.rightward, inputs)
        return torch.cat([rightward, reverse(leftward)], dim=-1)

    def _step_both(self, inputs: Tensor) -> Tensor:
        """[2 directions, batch, words, width], in and out. Unlike oneDNN, it keeps no kernels."""
        weight = self._stacked.get(self._stack, self.parameters())
        _, batch, size, input_width = inputs.shape
        width = self.rightward.hidden_size
        # What each step multiplies: its input, the output of the step before, and 1 for the bias.
        rows = inputs.new_empty(size + 1, 2, batch, input_width + width + 1)
        given, hidden, one = rows.split([input_width, width, 1], dim=3)
        given[:size] = inputs.permute(2, 0, 1, 3)
        one.fill_(1)
        cell, gates = hidden[0].zero_().clone(), inputs.new_empty(2, batch, 4 * width)
        enter, keep, half, show = gates.chunk(4, dim=2)
        for row, output in zip(rows[:size], hidden[1:], strict=True):
            torch.bmm(row, weight, out=gates).sigmoid_()
            cell.mul_(keep).addcmul_(enter, half, value=2).sub_(enter)
            torch.mul(cell.tanh(), show, out=output)
        return hidden[1:].permute(1, 2, 0, 3)

    def _stack(self) -> Tensor:
        """The new content's rows are doubled: tanh(x) = 2 sigmoid(2x) - 1."""
        pairs = zip(self.rightward.parameters(), self.leftward.parameters(), strict=True)
        of_input, of_hidden, *biases = map(torch.stack, pairs)
        weight = torch.cat([of_input, of_hidden, (biases[0] + biases[1])[..., None]], dim=2).mT
        weight.chunk(4, dim=2)[2].mul_(2)
        return weight.contiguous()

    @staticmethod
    def _run(lstm: nn.LSTM, inputs: Tensor) -> Tensor:
        if _trains_on_processor(inputs):
            batch, size = inputs.shape[:2]
            rows, steps = (filler(count, sizes=4, least_step=1) for count in (batch, size))
            filled = nn.functional.pad(inputs, (0, 0, 0, steps, 0, rows))
            return lstm(filled)[0][:batch, :size]
        if not torch.is_autocast_enabled("cuda"):
            return lstm(inputs)[0]
        # cuDNN would compute in float16, in which small gradients vanish.
        with torch.autocast("cuda", enabled=False):
            return lstm(inputs.float())[0]


def pick(states: Tensor, rows: Tensor, positions: Tensor) -> Tensor:
    """states[rows, positions], with a backward pass that is several times faster on a CPU."""
    index = positions.add(rows, alpha=states.shape[1])
    return states.flatten(0, 1).index_select(0, index.flatten()).view(*index.shape, states.shape[2])


def distance_bucket(distances: Tensor) -> Tensor:
    """0..7 stay as they are; from there each doubling takes two buckets, up to bucket 15."""
    return torch.bucketize(distances, _bucket_edges(distances.device), right=True)


@cache
def _bucket_edges(device: torch.device) -> Tensor:
    return pad_ids([[1, 2, 3, 4, 5, 6, 7, 8, 11, 16, 23, 32, 45, 64, 90]], device)[0]


DISTANCE_BUCKETS = 16
