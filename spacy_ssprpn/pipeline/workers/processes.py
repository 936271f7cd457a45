"""Runs tasks in worker processes on this machine. Every command uses this one pool."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable

import torch
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from ...errors import SettingError
from .ordered import R, T, in_order

# Windows cannot wait for more processes than this at once.
_MOST_ON_WINDOWS = 60


def map_in_processes(
    work: Callable[[T], R],
    tasks: Iterable[T],
    count: int,
    *,
    uses_gpu: bool,
    threads: int = 1,
    remedy: str = "fewer --processes",
) -> Generator[R, None, None]:
    """Yield `work(task)` for each task, in order, from `count` workers with `threads` each.

    A count of 1 works in this process. Otherwise `work` travels with every task, so it should
    be small, and should cache what it loads. An error or an interrupt ends the workers at once.
    """
    if count == 1:
        yield from map(work, tasks)
        return
    count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
    context = multiprocessing.get_context(_start_method(uses_gpu, threads))
    pool = ProcessPoolExecutor(count, context=context, initializer=_start, initargs=(threads,))
    is_done = False
    try:
        yield from in_order(lambda task: pool.submit(work, task), tasks, count)
        is_done = True
    except BrokenProcessPool:
        raise SettingError(
            "A worker was killed, perhaps for want of memory. Run the command again, with "
            f"{remedy}."
        ) from None
    finally:
        pool.shutdown(kill_workers=not is_done)


def _start_method(uses_gpu: bool, threads: int) -> str:
    """Choose a fork where that is safe, since it saves each worker seconds of imports.

    Importing spaCy already touches CUDA, which a forked child then cannot use. Nor can it use
    the parent's thread pool.
    """
    is_safe = sys.platform == "linux" and threads == 1 and not torch.cuda.is_initialized()
    return "fork" if is_safe and not uses_gpu else "spawn"


def _start(threads: int) -> None:
    """Prepare a new worker."""
    torch.set_num_threads(threads)
    # The parent may capture its errors in memory, where a fork could not report a crash.
    sys.stderr = sys.__stderr__
    # Ctrl-C is the parent's to handle, and a fork has inherited its handler for SIGTERM.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Wait for the parent to end and then exit, so that a killed command leaves no orphan."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
