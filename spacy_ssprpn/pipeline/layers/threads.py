"""Shares work among the cores without torch's thread pool, and without changing its settings.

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

T = TypeVar("T")
R = TypeVar("R")

_local = threading.local()


@cache
def _setter(name: str) -> Callable[[int], int]:
    """Find a function in the libraries that torch links to. A missing one does nothing."""
    return getattr(ctypes.CDLL(torch._C.__file__), name, lambda count: 0)


@contextmanager
def one_thread() -> Iterator[None]:
    """Make torch's operators run on one thread, for the calling thread alone."""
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
    """Return the program's setting for torch's threads, even within `one_thread`."""
    return getattr(_local, "allowed", None) or torch.get_num_threads()


def spread(function: Callable[[T], R], jobs: Sequence[T]) -> list[R]:
    """Run independent jobs on as many threads as the program allows torch. None waits for another.

    The threads end with the call, so the process stays safe to fork.
    """

    def run(job: T) -> R:
        with torch.inference_mode(), one_thread():
            return function(job)

    threads = min(len(jobs), allowed_threads())
    if threads <= 1:
        return list(map(run, jobs))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(run, jobs))
