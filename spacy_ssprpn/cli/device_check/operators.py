"""Counting what leaves a GPU idle: calls of torch's operators, and waits of the host for it.

CUDA reports its waits. On the CPU they are worked out, by following which tensors would be on a
GPU: the weights, those made with a `device`, and whatever is computed from either. Only the
calling thread and its backward passes count, so work that a background worker prepares is free.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from weakref import WeakSet

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

# The host needs their value, or the size of their result.
_WAITING_OPERATORS = frozenset(
    "_local_scalar_dense item is_nonzero equal nonzero nonzero_numpy argwhere masked_select "
    "_unique2 unique_dim unique_consecutive bincount".split()
)
_INDEXING_OPERATORS = frozenset(("index", "index_put", "index_put_"))
_FROM_HOST_DATA = (torch.tensor, torch.as_tensor, Tensor.new_tensor)


@dataclass
class Tally:
    calls: int = 0
    waits: int = 0

    def for_each_thousand(self, words: int) -> str:
        calls, waits = 1000 * self.calls / words, 1000 * self.waits / words
        return f"for each 1,000 words: {calls:,.0f} operator calls, {waits:,.1f} host waits"


@contextmanager
def counting(device: torch.device) -> Iterator[Tally]:
    """The tally is complete once the block has ended."""
    tally = Tally()
    if device.type == "cuda":
        with _Calls(tally), _cuda_waits(tally):
            yield tally
    else:
        with _PretendedGpu(tally) as gpu, _Transfers(gpu):
            yield tally


@contextmanager
def _cuda_waits(tally: Tally) -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        try:
            yield
        finally:
            torch.cuda.set_sync_debug_mode("default")
    tally.waits = sum("called a synchronizing" in str(warning.message) for warning in caught)


class _Calls(TorchDispatchMode):
    def __init__(self, tally: Tally) -> None:
        super().__init__()
        self.tally = tally

    def __torch_dispatch__(
        self, operator: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        # Being watched makes autograd detach the tensors that it saves.
        self.tally.calls += operator is not torch.ops.aten.detach.default
        return operator(*args, **kwargs or {})


class _PretendedGpu(_Calls):
    def __init__(self, tally: Tally) -> None:
        super().__init__(tally)
        self._memory: WeakSet[torch.UntypedStorage] = WeakSet()

    def holds(self, value: object) -> bool:
        if not isinstance(value, Tensor) or value.layout != torch.strided:
            return False
        return isinstance(value, nn.Parameter) or value.untyped_storage() in self._memory

    def take(self, results: object) -> None:
        for each in tree_leaves(results):
            if isinstance(each, Tensor) and each.layout == torch.strided:
                self._memory.add(each.untyped_storage())

    def release(self, tensor: Tensor) -> Tensor:
        self._memory.discard(tensor.untyped_storage())
        return tensor

    def __torch_dispatch__(
        self, operator: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        results = super().__torch_dispatch__(operator, types, args, kwargs)
        if any(map(self.holds, tree_leaves((args, kwargs)))):
            self.tally.waits += self._waits(operator.overloadpacket.__name__, args, kwargs or {})
            self.take(results)
        return results

    def _waits(self, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> bool:
        if name in _INDEXING_OPERATORS:
            indices = [index for index in args[1] if index is not None]
            return any(index.dtype == torch.bool or not self.holds(index) for index in indices)
        if name == "repeat_interleave":
            return any(map(self.holds, args[1:] or args)) and not kwargs.get("output_size")
        return name in _WAITING_OPERATORS


class _Transfers(TorchFunctionMode):
    """Copies between host and GPU, which the CPU skips before they reach an operator.

    The host waits for each, unless it is `non_blocking`. The string "cpu" stands for the host,
    and a `torch.device` for the GPU.
    """

    def __init__(self, gpu: _PretendedGpu) -> None:
        super().__init__()
        self.gpu, self.tally = gpu, gpu.tally

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        options = [*args[1:], *kwargs.values()]
        from_gpu = bool(args) and self.gpu.holds(args[0])
        to_gpu = any(isinstance(option, torch.device) for option in options)
        to_host = function is Tensor.cpu or any(
            isinstance(option, str) and option == "cpu" for option in options
        )
        if function in (Tensor.to, Tensor.cpu) and (to_host if from_gpu else to_gpu):
            self.tally.waits += not kwargs.get("non_blocking")
            result = function(*args, **kwargs)
            result = result.clone() if result is args[0] else result
        else:
            result = function(*args, **kwargs)
            if function in _FROM_HOST_DATA:
                to_gpu |= from_gpu and function is Tensor.new_tensor
                self.tally.waits += to_gpu and not any(map(self.gpu.holds, tree_leaves(args[-1:])))
            self.tally.waits += from_gpu and function in (Tensor.tolist, Tensor.numpy)
        if to_gpu:
            self.gpu.take(result)
        elif to_host and isinstance(result, Tensor):
            self.gpu.release(result)
        return result
