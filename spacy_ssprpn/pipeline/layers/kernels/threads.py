"""Using the cores without torch's thread pool, and without changing the program's settings.

That pool meets at the end of every operator. On a busy machine, each of a call's hundreds of small
operators then waits for a thread that has lost its core.
"""

import ctypes
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import torch

from .mode import use_kernels

T = TypeVar("T")
R = TypeVar("R")

_local = threading.local()


@cache
def _setter(name: str) -> Callable[[int], int]:
    """A function of a library that torch links to. A build without the library has no such pool."""
    return getattr(ctypes.CDLL(torch._C.__file__), name, lambda count: 0)


@contextmanager
def one_thread() -> Iterator[None]:
    """For the calling thread alone. `torch.set_num_threads` would reach others that start now."""
    threads = torch.get_num_threads()
    if threads == 1:
        yield
        return
    set_openmp, set_mkl = _setter("omp_set_num_threads"), _setter("MKL_Set_Num_Threads_Local")
    _local.allowed, of_mkl = threads, set_mkl(1)
    set_openmp(1)
    try:
        yield
    finally:
        set_openmp(threads)
        set_mkl(of_mkl)
        _local.allowed = None


def allowed_threads() -> int:
    """The program's setting for torch, also within `one_thread`."""
    return getattr(_local, "allowed", None) or torch.get_num_threads()


def spread(function: Callable[[T], R], jobs: Sequence[T]) -> list[R]:
    """Run independent jobs on as many threads as the program allows torch. None waits for another.

    The threads end with the call, so the process stays safe to fork.
    """

    def run(job: T) -> R:
        with torch.inference_mode(), use_kernels(), one_thread():
            return function(job)

    threads = min(len(jobs), allowed_threads())
    if threads <= 1:
        return list(map(run, jobs))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(run, jobs))
