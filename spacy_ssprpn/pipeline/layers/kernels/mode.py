"""Switching the layers of a quantised model over to the kernels, as autocast does for bfloat16."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Generic, TypeVar

from torch import Tensor

T = TypeVar("T")

_enabled = ContextVar("kernels", default=False)


def kernels_enabled() -> bool:
    return _enabled.get()


@contextmanager
def use_kernels(enabled: bool = True) -> Iterator[None]:
    """For inference on the CPU only: the kernels have no gradients."""
    token = _enabled.set(enabled)
    try:
        yield
    finally:
        _enabled.reset(token)


class Derived(Generic[T]):
    """A layer's weights in the form that a kernel takes, made on first use and when they change."""

    def __init__(self) -> None:
        self._held: tuple[list[tuple[int, int]], list[Tensor], T] | None = None

    def get(self, make: Callable[[], T], weights: Iterable[Tensor]) -> T:
        weights = list(weights)
        key = [(each.data_ptr(), 0 if each.is_inference() else each._version) for each in weights]
        held = self._held
        if held is None or held[0] != key:
            # Holding on to the memory keeps new weights from getting the same address.
            held = self._held = key, [each.detach() for each in weights], make()
        return held[2]

    def __reduce__(self) -> tuple[Any, ...]:
        """Packed weights suit one processor, and cannot be pickled."""
        return Derived, ()
