"""Worker processes on this machine."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any

import torch

from ...errors import SettingError
from .ordered import R, T, in_order

_work: Callable[[Any], Any]


@contextmanager
def worker_processes(
    work: Callable[[T], R], count: int
) -> Iterator[Callable[[Iterable[T]], Iterator[R]]]:
    """Gives a `map` of `work` over tasks. Each worker gets `work` once, and uses one thread."""
    # A fork saves each worker seconds of imports. It is safe on Linux alone, and before CUDA.
    can_fork = sys.platform == "linux" and not torch.cuda.is_initialized()
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    pool = ProcessPoolExecutor(count, context, _start, (work,))
    try:
        yield lambda tasks: in_order(lambda task: pool.submit(_run, task), tasks, count)
    except BrokenProcessPool:
        raise SettingError(
            "A worker was killed, perhaps for want of memory. Run the command again, with fewer "
            "--processes."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def end_with_parent() -> None:
    """Call in a worker, or a killed command would leave it running."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    torch.set_num_threads(1)
    # Ctrl-C is the parent's to handle, and a fork has inherited its handler for the other.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    end_with_parent()


def _run(task: Any) -> Any:
    return _work(task)
