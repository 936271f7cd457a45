"""Training teachers side by side: on this machine's cores or GPUs, or on a Ray cluster."""

import multiprocessing
import os
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from multiprocessing.queues import SimpleQueue

import torch
from joblib import cpu_count

from ..errors import SettingError
from ..pipeline.layers.device import resolve_device
from ..pipeline.workers.cluster import connect
from ..pipeline.workers.processes import end_with_parent
from .jobs import TeacherJob, teach
from .settings import RunSettings
from .turns import side_by_side

_TEACHERS_A_GPU = 16
_worker_device = "cpu"


def teach_all(jobs: Sequence[TeacherJob], run: RunSettings) -> None:
    if run.ray:
        _teach_on_ray(jobs, run.ray, run.device)
        return
    devices = worker_devices(run)[: len(jobs)]
    gpus = sorted(set(devices) - {"cpu"})
    if len(gpus) == 1 or len(devices) == 1:
        _teach_together(jobs, devices[0], len(devices))
    elif gpus:
        shares = [jobs[k :: len(gpus)] for k in range(len(gpus))]
        _teach_in_processes(shares, gpus, devices.count(gpus[0]))
    else:
        _teach_in_processes([[job] for job in jobs], devices, 1)


def worker_devices(run: RunSettings) -> list[str]:
    """One entry a worker. Workers share out the GPUs unless `device` names one of them."""
    device = resolve_device(run.device)
    if device.type == "cpu":
        return ["cpu"] * (run.workers or cpu_count(only_physical_cores=True))
    if device.type != "cuda":
        return [str(device)]
    gpus = range(torch.cuda.device_count()) if device.index is None else [device.index]
    workers = run.workers or _TEACHERS_A_GPU * len(gpus)
    return [f"cuda:{gpus[worker % len(gpus)]}" for worker in range(workers)]


def _teach_together(jobs: Sequence[TeacherJob], device: str, at_once: int) -> None:
    if at_once == 1:
        for job in jobs:
            _teach(job, device)
    else:
        tasks = [partial(teach, job, device) for job in jobs]
        side_by_side(tasks, torch.device(device), min(at_once, _TEACHERS_A_GPU))


def _teach(job: TeacherJob, device: str) -> None:
    # The PCFG's smallest probabilities would otherwise slow a CPU several times.
    torch.set_flush_denormal(True)
    try:
        teach(job, device)
    finally:
        torch.set_flush_denormal(False)


def _teach_in_processes(
    shares: Sequence[Sequence[TeacherJob]], devices: list[str], at_once: int
) -> None:
    """A process for each device takes one share after another."""
    context = multiprocessing.get_context("spawn")
    free = context.SimpleQueue()
    for device in devices:
        free.put(device)
    threads = max(1, torch.get_num_threads() // len(devices))
    pool = ProcessPoolExecutor(len(devices), context, _start_worker, (free, threads))
    try:
        for done in as_completed([pool.submit(_teach_in_worker, s, at_once) for s in shares]):
            done.result()
    except BrokenProcessPool:
        raise SettingError(
            "A worker was killed, perhaps for want of memory. Run the command again to go on "
            "from the checkpoints, with fewer run.workers."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(free: "SimpleQueue[str]", threads: int) -> None:
    global _worker_device
    _worker_device = free.get()
    torch.set_num_threads(threads)
    # An orphan would train on beside the worker that takes up its checkpoint.
    end_with_parent()


def _teach_in_worker(jobs: Sequence[TeacherJob], at_once: int) -> None:
    try:
        _teach_together(jobs, _worker_device, at_once)
    except KeyboardInterrupt:
        # The pool would hand this worker the next teacher.
        os._exit(1)


def _teach_on_ray(jobs: Sequence[TeacherJob], address: str, device: str) -> None:
    """Every node must have the package, and see the run's folder under the same path."""
    with connect(address, device, "run.ray") as cluster:
        task = cluster.remote(_teach_from)
        cluster.ray.get([task.remote(os.getcwd(), job, cluster.device) for job in jobs])


def _teach_from(directory: str, job: TeacherJob, device: str) -> None:
    os.chdir(directory)
    _teach(job, device)
