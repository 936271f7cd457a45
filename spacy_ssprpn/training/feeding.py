"""Prepares each epoch's batches, in background workers while a GPU trains."""

import gc
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from torch.utils.data import DataLoader

MOST_WORKERS = 8

# How many batches an epoch has, and those of them that are still to train on.
Epoch = tuple[int, Iterable[Any]]


def feed(
    batches: Callable[[int], Sequence[Any]],
    prepare: Callable[[Any], Any] | None,
    epochs: range,
    skip: int,
    in_background: bool,
) -> Iterator[Epoch]:
    """Yield the batches of each epoch, without the first `skip` of the first epoch."""

    def make(epoch: int) -> Epoch:
        every = batches(epoch)
        left = (every[k] for k in range(skip if epoch == epochs.start else 0, len(every)))
        return len(every), map(prepare, left) if prepare else left

    def make_whole(epoch: Any) -> Epoch | Exception:
        try:
            count, left = make(epoch)
            return count, list(left)
        except Exception as error:  # DataLoader would bury the message in a traceback
            return error

    # Workers inherit the data by forking, which is safe on Linux alone.
    if not (in_background and prepare and epochs and sys.platform == "linux"):
        yield from map(make, epochs)
        return
    numbers: Any = epochs
    for result in DataLoader(
        numbers,
        batch_size=None,
        collate_fn=make_whole,
        num_workers=min(MOST_WORKERS, len(epochs), max(1, len(os.sched_getaffinity(0)) - 1)),
        prefetch_factor=1,
        multiprocessing_context="fork",
        # Collecting would walk, and so copy, all that was inherited.
        worker_init_fn=lambda _: gc.freeze(),
    ):
        if isinstance(result, Exception):
            raise result
        yield result
