"""Pauses Python's cycle collector. That reaches the whole process, so no component does it."""

import gc
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_pauses: set[object] = set()
_lock = threading.Lock()


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the collector until the last thread's pause ends, unless the program had it off."""
    pause = object()
    try:
        with _lock:
            if _pauses or gc.isenabled():
                _pauses.add(pause)
                gc.disable()
        yield
    finally:
        with _lock:
            if _pauses == {pause}:
                gc.enable()
            _pauses.discard(pause)


def _resume_in_child() -> None:
    """Restart the collector after a fork, which the threads that paused it do not survive."""
    global _lock
    _lock = threading.Lock()
    if _pauses:
        _pauses.clear()
        gc.enable()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_resume_in_child)
