"""Resolves a component's `device` setting for the current process, which may be a fork."""

import gc
import threading
import warnings

import torch
from spacy.vocab import Vocab
from thinc.api import get_current_ops
from thinc.backends import context_ops

from ...errors import SettingError
from ..layers.device import resolve_device

_FORK_REMEDY = "Set n_process=1, or call multiprocessing.set_start_method('spawn') first."


def working_device(name: str) -> torch.device:
    """Return the device to run on. `auto` is the CPU after `spacy.require_cpu()`, or a fork."""
    if name == "auto" and _cpu_required():
        name = "cpu"
    elif name == "auto" and cuda_lost_in_fork():
        warnings.warn(
            f"A forked worker has no GPU, and takes the CPU. {_FORK_REMEDY}", stacklevel=1
        )
        name = "cpu"
    elif name.startswith("cuda") and cuda_lost_in_fork():
        raise SettingError(f'A forked worker cannot use device "{name}". {_FORK_REMEDY}')
    return resolve_device(name)


def cuda_lost_in_fork() -> bool:
    """Tell whether this process was forked from one that touched CUDA, as importing spaCy does."""
    return bool(torch.cuda._is_in_bad_fork())


def _default_backend() -> object:
    """Return thinc's backend if thinc chose it by default, and None if the program asked for it.

    thinc does not record which it was, but `require_cpu` always makes a new backend. spaCy imports
    this module before a pipeline needs one, so an earlier one is due to that call or a bare Vocab.
    """
    is_set = context_ops.get() is not None
    if is_set and not any(type(each) is Vocab for each in gc.get_objects()):
        return None
    return get_current_ops()


_DEFAULT_BACKEND, _IMPORTING_THREAD = _default_backend(), threading.current_thread()


def _cpu_required() -> bool:
    # thinc gives every other thread a default backend of its own, which would look asked for.
    backend = context_ops.get() if threading.current_thread() is _IMPORTING_THREAD else None
    return backend is not None and backend is not _DEFAULT_BACKEND and backend.device_type == "cpu"
