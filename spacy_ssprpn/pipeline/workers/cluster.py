"""Runs tasks on a Ray cluster. Every node must have this package."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from types import ModuleType

from ...errors import SettingError
from .ordered import R, T, in_order

_RETRIES = 3


@dataclass(frozen=True)
class Cluster:
    """Runs each task on one core of a Ray cluster, with one GPU if `device` is "cuda"."""

    ray: ModuleType
    device: str

    def map(self, work: Callable[[T], R], tasks: Iterable[T]) -> Iterator[R]:
        """Yield `work(task)` for each task, in order. A task is retried if its worker dies."""
        gpus = int(self.device == "cuda")
        # With no limit on its calls, a worker keeps the model that it has loaded.
        remote = self.ray.remote(num_cpus=1, num_gpus=gpus, max_retries=_RETRIES, max_calls=0)(_run)
        workers = self.ray.cluster_resources().get("GPU" if gpus else "CPU", 1)
        return in_order(lambda task: remote.remote(work, task).future(), tasks, max(1, workers))


@contextmanager
def connect(address: str, device: str, setting: str) -> Iterator[Cluster]:
    """Connect to a cluster, and raise its tasks' errors as they were raised there.

    `setting` names the option or config key that gave the address.
    """
    try:
        import ray
    except ImportError:
        raise SettingError(f'{setting} needs Ray: pip install "spacy-ssprpn[ray]"') from None
    try:
        connection = ray.init(address)
    except (ConnectionError, ValueError) as error:
        raise SettingError(f'{setting} is "{address}", which Ray cannot use: {error}') from None
    # Ray prints its news, such as a worker's death, where results may be going.
    with connection, redirect_stdout(sys.stderr):
        has_gpus = bool(ray.cluster_resources().get("GPU"))
        if device not in ("auto", "cpu") and not (device == "cuda" and has_gpus):
            raise SettingError(
                f'device is "{device}", which this Ray cluster cannot give. '
                'Use "auto", "cpu", or "cuda" where it has GPUs.'
            )
        try:
            yield Cluster(ray, "cuda" if has_gpus and device != "cpu" else "cpu")
        except ray.exceptions.RayTaskError as error:
            raise error.cause from error
        except ray.exceptions.RayError as error:
            raise SettingError(f"The Ray cluster could not finish the work: {error}") from error


def _run(work: Callable[[T], R], task: T) -> R:
    return work(task)
