"""What a component's `device` setting means in the process that it finds itself in."""

import threading

import torch
from thinc.api import get_current_ops
from thinc.backends import context_ops

from ..layers.device import resolve_device

# thinc cannot say whether the CPU was asked for or is its default, but `require_cpu` always makes
# a new backend. spaCy imports this module before it first needs one, so any other was asked for.
_DEFAULT_BACKEND = get_current_ops() if context_ops.get() is None else None


def working_device(name: str) -> torch.device:
    """`auto` is the CPU after `spacy.require_cpu()`, and where a fork has lost the GPU."""
    if name == "auto" and (_cpu_required() or cuda_lost_in_fork()):
        name = "cpu"
    return resolve_device(name)


def cuda_lost_in_fork() -> bool:
    return bool(torch.cuda._is_in_bad_fork())


def _cpu_required() -> bool:
    """Only the main thread can tell, since thinc gives every other a default of its own."""
    backend = context_ops.get() if threading.current_thread() is threading.main_thread() else None
    return backend is not None and backend is not _DEFAULT_BACKEND and backend.device_type == "cpu"
