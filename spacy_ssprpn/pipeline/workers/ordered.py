"""Returns the results of tasks in order, with a bounded number of them under way."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from ...errors import InputError

T = TypeVar("T")
R = TypeVar("R")
# Enough that no worker waits while an earlier, slower task holds up the output.
_TASKS_A_WORKER = 4


def in_order(submit: Callable[[T], Future[R]], tasks: Iterable[T], workers: int) -> Iterator[R]:
    """Yield the tasks' results in order. An `InputError` waits for the results before it."""
    under_way: deque[Future[R]] = deque()
    remaining, bad_input = iter(tasks), None
    while True:
        try:
            task = next(remaining)
        except StopIteration:
            break
        except InputError as error:
            bad_input = error
            break
        under_way.append(submit(task))
        while under_way and (under_way[0].done() or len(under_way) >= _TASKS_A_WORKER * workers):
            yield under_way.popleft().result()
    while under_way:
        yield under_way.popleft().result()
    if bad_input:
        raise bad_input
