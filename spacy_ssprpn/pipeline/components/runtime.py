"""Keeps a component working across forks and pickling, and frees memory in long runs."""

import ctypes
import os
import sys
from collections.abc import Callable

import torch

_IMPORTING_PROCESS = os.getpid()


class InEveryProcess:
    """Calls a function now, and again in each process that unpickles this object."""

    def __init__(self, function: Callable[[], None]) -> None:
        self.function = function
        function()

    def __reduce__(self) -> tuple[type, tuple[Callable[[], None]]]:
        return InEveryProcess, (self.function,)


def release_free_memory() -> None:
    """Hand freed memory back. glibc keeps the gaps that tensors leave, so long runs would swell."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)


def guard_fork() -> None:
    """Keep a forked worker to one thread, since it would hang on the pool of its parent."""
    if os.getpid() != _IMPORTING_PROCESS and torch.get_num_threads() > 1:
        torch.set_num_threads(1)
