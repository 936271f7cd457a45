"""Trains several small networks on one GPU at once, each with its own thread and CUDA stream.

Processes would only take turns on the card. Here it is the threads that take turns, on the host,
while the work that they have queued runs side by side. A thread keeps its turn until it waits for
the card, so nothing disturbs its random numbers or a graph that it is recording.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

T = TypeVar("T")
_thread = threading.local()


class _Turn:
    """Holds the host for one thread, and keeps that thread's state of torch's generators."""

    def __init__(self, host: threading.Lock, stop: threading.Event, device: torch.device) -> None:
        self.host, self.stop = host, stop
        host.acquire()
        self.on_host = torch.get_rng_state()
        self.generator = None
        if device.type == "cuda":
            self.generator = torch.cuda.default_generators[torch.cuda.current_device()]
            self.on_card = self.generator.clone_state()
            self.generator.graphsafe_set_state(self.on_card)

    def give_up(self) -> None:
        self.on_host = torch.get_rng_state()
        self.host.release()

    def take(self) -> None:
        self.host.acquire()
        torch.set_rng_state(self.on_host)
        if self.generator:
            self.generator.graphsafe_set_state(self.on_card)


@contextmanager
def giving_way() -> Iterator[None]:
    """Let the other threads of `side_by_side`, if any, run while this one waits for the GPU."""
    turn: _Turn | None = getattr(_thread, "turn", None)
    if turn is None:
        yield
        return
    turn.give_up()
    try:
        yield
    finally:
        turn.take()
    if turn.stop.is_set():
        raise CancelledError


def wait_for(device: torch.device) -> None:
    """Wait until the device has done all that this thread has queued."""
    if device.type == "cuda":
        done = torch.cuda.Event(blocking=True)
        done.record(torch.cuda.current_stream(device))
        with giving_way():
            done.synchronize()


def on_host(values: Tensor) -> np.ndarray:
    wait_for(values.device)
    return values.cpu().numpy()


@contextmanager
def own_stream(device: torch.device) -> Iterator[None]:
    """Move to a new CUDA stream if this is the default one, on which no graph can be recorded."""
    if device.type != "cuda" or torch.cuda.current_stream(device).cuda_stream:
        yield
        return
    stream = torch.cuda.Stream(device)
    torch.cuda.default_stream(device).synchronize()
    with torch.cuda.stream(stream):
        yield
        wait_for(device)


def side_by_side(tasks: Sequence[Callable[[], T]], device: torch.device, at_once: int) -> list[T]:
    """Run the tasks and return their results. An error ends the others at their next wait."""
    if at_once == 1:
        return [task() for task in tasks]
    host, stop = threading.Lock(), threading.Event()

    def run(task: Callable[[], T]) -> T:
        with ExitStack() as stack:
            if device.type == "cuda":
                stack.enter_context(torch.cuda.device(device))
                torch.cuda.init()
            _thread.turn = _Turn(host, stop, device)
            stack.callback(host.release)
            if stop.is_set():
                raise CancelledError
            # Otherwise every backward pass would go through the device's one autograd thread.
            with own_stream(device), torch.autograd.set_multithreading_enabled(False):
                return task()

    with ThreadPoolExecutor(at_once) as pool:
        futures = [pool.submit(run, task) for task in tasks]
        try:
            for done in as_completed(futures):
                done.result()
        finally:
            stop.set()
    return [future.result() for future in futures]
