"""These small layers and helpers are shared by several networks."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from itertools import chain
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from .device import is_accelerator
from .products import choose_product
from .quantised import KeepsProduct, quantise_rows
from .shapes import bucket_padding

IGNORED = -100  # the target that torch's cross-entropy skips

Arrays = TypeVar("Arrays")
# A numpy array, which a worker process can make, until `to_device` turns it into a tensor.
Array = Any


def padded(rows: Sequence[Sequence[int]], fill: int = 0) -> Array:
    """Return the rows as one array of [rows, longest row]."""
    if len(set(map(len, rows))) == 1:
        return np.array(rows, np.int64)
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    table = np.full((len(rows), lengths.max()), fill, dtype=np.int64)
    table[np.arange(table.shape[1]) < lengths[:, None]] = list(chain.from_iterable(rows))
    return table


def to_device(value: Arrays, device: torch.device) -> Arrays:
    """Turn an array, or those within named tuples, into tensors without waiting for them."""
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
    """Return the rows as one tensor of [rows, longest row]."""
    return to_device(padded(rows, fill), device)


def length_mask(lengths: Tensor, size: int) -> Tensor:
    """Return a mask of [batch, size] that is true on real positions and false on padding."""
    return torch.arange(size, device=lengths.device) < lengths[:, None]


def with_previous(states: Tensor) -> Tensor:
    """Join each word's vector to that of the word before, giving [batch, words, 2 width]."""
    return torch.cat([nn.functional.pad(states, (0, 0, 1, 0))[:, :-1], states], dim=-1)


class Linear(nn.Linear):
    """Acts as `nn.Linear`, and rounds its number of rows under bfloat16; see `shapes`."""

    def forward(self, inputs: Tensor) -> Tensor:
        if not torch.is_autocast_enabled("cpu"):
            return super().forward(inputs)
        rows = inputs.flatten(0, -2).bfloat16()
        filled = nn.functional.pad(rows, (0, 0, 0, bucket_padding(len(rows))))
        return super().forward(filled)[: len(rows)].view(*inputs.shape[:-1], self.out_features)


class StateLinear(Linear, KeepsProduct):
    """Applies a linear layer to an encoder's states, in int8 in inference if `int8` is set.

    Deeper layers stay in float32: their inputs vary with the batch in the last bit, and rounding
    to int8 would magnify that.
    """

    int8 = False

    def forward(self, inputs: Tensor) -> Tensor:
        if not (self.int8 and torch.is_inference_mode_enabled()) or is_accelerator(inputs.device):
            return super().forward(inputs)
        if self.product is None:
            self.product = choose_product(*quantise_rows(self.weight), self.bias)
        return self.product(inputs.flatten(0, -2)).view(*inputs.shape[:-1], self.out_features)


def gelu(values: Tensor) -> Tensor:
    """Apply GELU to a tensor of any shape, without making oneDNN compile a kernel for it."""
    if is_accelerator(values.device):
        return nn.functional.gelu(values)
    if values.requires_grad:
        return (values * torch.special.ndtr(values.float())).to(values.dtype)
    # torch gives oneDNN only contiguous tensors.
    return nn.functional.gelu(values.transpose(0, -1)).transpose(0, -1)


class Gelu(nn.Module):
    def forward(self, values: Tensor) -> Tensor:
        return gelu(values)


class Dropout(nn.Module):
    """Acts as `nn.Dropout`, but draws eight mask values with each random number.

    On a CPU, torch's own takes as long as the matrix product before it.
    """

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self.scale = 1.0  # a training run may weaken the rate that the model stores

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not (cut := round(256 * self.rate * self.scale)):
            return values
        if is_accelerator(values.device):
            return nn.functional.dropout(values, cut / 256)
        draws = torch.empty(values.numel() // 8 + 1, dtype=torch.int64, device=values.device)
        noise = draws.random_(-(2**63), None).view(torch.uint8)[: values.numel()]
        keep = (noise >= cut).view(torch.uint8).view(values.shape).to(values.dtype)
        return values * keep.mul_(256 / (256 - cut))


class BiLstm(nn.Module):
    """Runs one bidirectional LSTM layer, whose output padding cannot affect.

    Reversing each sentence in place keeps the fast kernels that packed sequences lose.
    """

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(input_width, width // 2, batch_first=True)
        self.leftward = nn.LSTM(input_width, width // 2, batch_first=True)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """Map [batch, words, input_width] to [batch, words, width]."""
        batch, size = inputs.shape[:2]
        steps = torch.arange(size, device=inputs.device)
        rows = size * torch.arange(batch, device=inputs.device)[:, None]
        mirror = (rows + (lengths[:, None] - 1 - steps) % size).flatten()

        def reverse(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror).view(batch, size, -1)

        leftward = self._run(self.leftward, reverse(inputs))
        rightward = self._run(self.rightward, inputs)
        return torch.cat([rightward, reverse(leftward)], dim=-1)

    @staticmethod
    def _run(lstm: nn.LSTM, inputs: Tensor) -> Tensor:
        if not is_accelerator(inputs.device):
            batch, size = inputs.shape[:2]
            rows, steps = (bucket_padding(count, sizes=4, least_step=1) for count in (batch, size))
            filled = nn.functional.pad(inputs, (0, 0, 0, steps, 0, rows))
            return lstm(filled)[0][:batch, :size]
        if not torch.is_autocast_enabled("cuda"):
            return lstm(inputs)[0]
        # cuDNN would compute in float16, in which small gradients vanish.
        with torch.autocast("cuda", enabled=False):
            return lstm(inputs.float())[0]


def pick(states: Tensor, rows: Tensor, positions: Tensor) -> Tensor:
    """Return states[rows, positions], with a backward pass that is faster on a CPU."""
    index = positions.add(rows, alpha=states.shape[1])
    return states.flatten(0, 1).index_select(0, index.flatten()).view(*index.shape, states.shape[2])


def running_sums(values: Tensor) -> Tensor:
    """Sum [batch, words, width] over the words before each gap, giving [batch, words + 1, width].

    On a processor, this product is several times faster than `cumsum` along a middle axis.
    """
    size = values.shape[1]
    before = values.new_ones(size + 1, size).tril_(-1)
    with full_precision(values.device):
        return before.expand(len(values), -1, -1).bmm(values)


def full_precision(device: torch.device) -> AbstractContextManager[Any]:
    """Return a context without autocast. Where that is off already, it costs nothing."""
    is_on = torch.amp.is_autocast_available(device.type) and torch.is_autocast_enabled(device.type)
    return torch.autocast(device.type, enabled=False) if is_on else nullcontext()


def distance_bucket(distances: Tensor) -> Tensor:
    """Sort distances into 16 buckets: one each up to 7, and then two for each doubling."""
    return torch.bucketize(distances, _bucket_edges(distances.device), right=True)


def offset_bucket(offsets: Tensor) -> Tensor:
    """Sort signed distances into twice as many buckets, with the negative ones last."""
    return distance_bucket(offsets.abs()) + DISTANCE_BUCKETS * (offsets < 0)


@cache
def _bucket_edges(device: torch.device) -> Tensor:
    return pad_ids([[1, 2, 3, 4, 5, 6, 7, 8, 11, 16, 23, 32, 45, 64, 90]], device)[0]


DISTANCE_BUCKETS = 16
