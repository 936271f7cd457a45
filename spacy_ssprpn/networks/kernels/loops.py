"""The fused loops of loops.c, which the install compiles if it finds a C compiler."""

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, Structure, c_float, c_int64, c_void_p
from functools import cache
from importlib.util import find_spec

import torch
from torch import Tensor, nn

from .products import Product, product_kind


class _Sums(Structure):
    _fields_ = [
        *((name, c_void_p) for name in ("values", "row_scales", "column_scales", "bias")),
        *((name, c_int64) for name in ("rows", "width", "are_floats")),
    ]


class _Quantised(Structure):
    _fields_ = [("values", c_void_p), ("scales", c_void_p), ("zero_point", c_int64)]


_STEP: list[type] = [POINTER(_Sums), POINTER(_Quantised), c_void_p]
_SIGNATURES: dict[str, tuple[type[c_int64] | None, list[type]]] = {
    "quantise": (None, [c_void_p, c_int64, c_int64, POINTER(_Quantised)]),
    "rescale": (None, [POINTER(_Sums), c_void_p]),
    "gelu": (None, [c_void_p, c_void_p, c_int64]),
    "activate": (None, [*_STEP]),
    "normalise": (None, [*_STEP, c_void_p, c_void_p, c_void_p, c_float]),
    "attend": (None, [*_STEP, c_void_p, c_int64, c_int64]),
    "attention_scratch": (c_int64, [c_int64] * 2),
    "lstm": (None, [c_void_p] * 6 + [c_int64] * 5),
    "lstm_scratch": (c_int64, [c_int64] * 2),
}


def instruction_set() -> str:
    """torch's choice for this processor, which `ATEN_CPU_CAPABILITY` can lower."""
    name = torch.backends.cpu.get_cpu_capability().lower()
    return name if name in ("avx2", "avx512") else "default"


@cache
def library() -> ctypes.CDLL | None:
    """None where the install could not compile it. Calls release the GIL."""
    found = find_spec(f"{__package__}._loops_{instruction_set()}")
    if found is None:
        return None
    loaded = ctypes.CDLL(found.origin)
    for name, (result, arguments) in _SIGNATURES.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


def can_fuse() -> bool:
    """Whether a `Stream` can run here."""
    return library() is not None and product_kind() is not None


def _loops() -> ctypes.CDLL:
    loaded = library()
    assert loaded is not None
    return loaded


def _floats(tensor: Tensor, count: int) -> int:
    """The address of `count` floats. A mistake would otherwise end the process."""
    if not (tensor.dtype is torch.float32 and tensor.is_cpu and tensor.is_contiguous()):
        raise TypeError("the fused loops take contiguous float32 tensors on the CPU")
    if tensor.numel() != count:
        raise ValueError(f"the fused loops need {count} values here, not {tensor.numel()}")
    return tensor.data_ptr()


def _new(*shape: int) -> Tensor:
    return torch.empty(shape, dtype=torch.float32, device="cpu")


def _quantise(inputs: Tensor, product: Product) -> tuple[Tensor, Tensor]:
    """[rows, width] -> what `product.sums` takes, and the scales [rows]."""
    rows, width = inputs.shape
    values = inputs.new_empty(product.rows_for(rows), width, dtype=product.dtype)
    scales = _new(rows)
    out = _Quantised(values.data_ptr(), scales.data_ptr(), product.zero_point)
    _loops().quantise(_floats(inputs, rows * width), rows, width, out)
    return values, scales


def _describe(sums: Tensor, scales: Tensor, product: Product, width: int) -> _Sums:
    columns = _floats(product.scales, width), _floats(product.bias, width)
    shape = scales.numel(), width, sums.is_floating_point()
    return _Sums(sums.data_ptr(), scales.data_ptr(), *columns, *shape)


def linear(product: Product, inputs: Tensor) -> Tensor:
    """`product(inputs)`"""
    values, scales = _quantise(inputs.contiguous(), product)
    sums = product.sums(values)
    scratch = _new(sums.shape[1])
    _loops().rescale(_describe(sums, scales, product, sums.shape[1]), scratch.data_ptr())
    return sums.view(torch.float32)[: len(inputs)]


def gelu(values: Tensor) -> Tensor:
    values, out = values.contiguous(), _new(*values.shape)
    _loops().gelu(_floats(values, out.numel()), out.data_ptr(), out.numel())
    return out


class Stream:
    """A few whole sentences on their way through a transformer.

    Each step multiplies the quantised rows that the last one left, and leaves its own.
    """

    def __init__(self, states: Tensor, lengths: Sequence[int], first: Product) -> None:
        """`states`, [all pieces, width], is the residual stream, and is changed in place."""
        self._width = states.shape[1]
        self._states, self._address = states, _floats(states, sum(lengths) * self._width)
        self._lengths = (c_int64 * len(lengths))(*lengths)
        self._loops = _loops()
        self._scratch = _new(self._loops.attention_scratch(max(lengths), self._width))
        self._values, self._scales = _quantise(states, first)
        self._buffers = {self._width: self._values}

    def attend(self, projection: Product, heads: int) -> None:
        """`projection` gives the queries, keys and values."""
        step = self._step(projection, 3 * self._width, self._width)
        self._loops.attend(*step, self._lengths, len(self._lengths), heads)

    def activate(self, expansion: Product) -> None:
        width = len(expansion.bias)
        self._loops.activate(*self._step(expansion, width, width))

    def add_and_normalise(self, update: Product, norm: nn.LayerNorm) -> None:
        gain, bias = _floats(norm.weight, self._width), _floats(norm.bias, self._width)
        step = self._step(update, self._width, self._width)
        self._loops.normalise(*step, self._address, gain, bias, norm.eps)

    def _step(self, product: Product, width: int, result: int) -> tuple[_Sums, _Quantised, int]:
        """The loop reads a row's old scale before it writes the new one."""
        self._sums = product.sums(self._values)  # kept until the loop has read it
        if result not in self._buffers:
            self._buffers[result] = self._values.new_empty(len(self._values), result)
        self._values = self._buffers[result]
        if width > self._scratch.numel():
            self._scratch = _new(width)
        return (
            _describe(self._sums, self._scales, product, width),
            _Quantised(self._values.data_ptr(), self._scales.data_ptr(), product.zero_point),
            self._scratch.data_ptr(),
        )


class FusedBiLstm:
    """Spends nothing on padding, and compiles nothing for a new shape."""

    def __init__(self, rightward: nn.LSTM, leftward: nn.LSTM) -> None:
        self._inputs, self._width = rightward.input_size, rightward.hidden_size
        self._directions = self._pack(rightward), self._pack(leftward)

    @staticmethod
    def _pack(lstm: nn.LSTM) -> tuple[Tensor, Tensor]:
        of_input, of_hidden, *biases = lstm.parameters()
        panel = c_int64.in_dll(_loops(), "panel_columns").value
        weight = torch.cat([of_input, of_hidden], dim=1).float()
        weight = nn.functional.pad(weight, (0, 0, 0, -len(weight) % panel))
        return weight.unflatten(0, (-1, panel)).mT.contiguous(), (biases[0] + biases[1]).float()

    def __call__(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """[batch, words, input width] -> [batch, words, 2 width], zero on padding."""
        batch, steps = inputs.shape[:2]
        inputs, counts = inputs.contiguous(), (c_int64 * batch)(*lengths.clamp(max=steps).tolist())
        out = _new(batch, steps, 2 * self._width).zero_()
        scratch = _new(_loops().lstm_scratch(self._inputs, self._width))
        values = _floats(inputs, batch * steps * self._inputs)
        for leftward, weights in enumerate(self._directions):
            addresses = (tensor.data_ptr() for tensor in (*weights, out, scratch))
            sizes = batch, steps, self._inputs, self._width
            _loops().lstm(values, counts, *addresses, *sizes, leftward)
        return out
