"""Trains the teachers in parallel, on cores, GPUs or a Ray cluster, and stores their trees."""

import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from joblib import cpu_count
from spacy.util import minibatch

from ...errors import SettingError
from ...pipeline.layers.device import resolve_device
from ...pipeline.workers.cluster import connect
from ...pipeline.workers.processes import map_in_processes
from ...structures.trees import Extent
from ..fingerprints import import_code
from ..fitting.streams import side_by_side
from ..records import write_records
from ..sections import Block, resolve
from ..text.corpus import Text
from ..text.lines import Line, mirror
from .base import Parse, Teacher, TeacherContext

# Sentences parsed at a time. The more there are, the larger the batches of one length.
_CHUNK, _GPU_CHUNK = 5000, 30_000
_TEACHERS_A_GPU = 16


@dataclass(frozen=True)
class TeacherJob:
    """Describes one teacher to train, as plain data that can be sent to another process."""

    group: str
    name: str
    kind: Block
    code: Path | None
    folder: Path  # RUN/teachers/NAME-FINGERPRINT

    @property
    def trees(self) -> Path:
        return self.folder / "trees.jsonl"

    @property
    def teacher(self) -> Teacher:
        return make_teacher(self.group, self.kind, self.code)

    def context(self, device: str) -> TeacherContext:
        """Seed torch from the teacher's name, and return what the teacher is given."""
        text = Text(self.folder.parents[1])
        if self.teacher.leans_right and text.stats.branching == "left":
            text = Text(text.folder, is_mirrored=True)
        seed = zlib.crc32(self.name.encode())
        torch.manual_seed(seed)
        return TeacherContext(self.name, text, self.folder, seed, resolve_device(device))

    def train(self, device: str) -> Parse:
        context = self.context(device)
        parse = self.teacher.train(context)

        def parse_mirrored(lines: Sequence[Line]) -> list[list[Extent]]:
            trees = parse([line.mirrored() for line in lines])
            return [mirror(len(line), tree) for line, tree in zip(lines, trees, strict=True)]

        return parse_mirrored if context.text.is_mirrored else parse


class Load(NamedTuple):
    """Lists the teachers that one process trains on a device, `at_once` at a time."""

    jobs: Sequence[TeacherJob]
    device: str
    at_once: int = 1


def make_teacher(group: str, kind: Block, code: Path | None) -> Teacher:
    import_code(code)
    teacher = resolve(kind, f"teachers.{group}.kind")
    if not isinstance(teacher, Teacher):
        raise SettingError(f"[teachers.{group}.kind] must name a function that returns a Teacher.")
    return teacher


def write_trees(path: Path, parse: Parse, lines: Iterable[Line], chunk_size: int = _CHUNK) -> None:
    """Parse the lines, and store the multi-word phrases below the root of each."""

    def records() -> Iterator[list[Extent]]:
        for chunk in minibatch(lines, chunk_size):
            for line, tree in zip(chunk, parse(chunk), strict=True):
                if not all(0 <= start < end <= len(line) for start, end in tree):
                    raise SettingError(f"{path}: the phrases {tree} do not fit {line.words}")
                yield sorted({(int(s), int(e)) for s, e in tree if 1 < e - s < len(line)})

    write_records(path, records())


def teach_all(jobs: Sequence[TeacherJob], device: str, workers: int, ray: str | None) -> None:
    for job in jobs:
        # A cluster's head may lack the device that its workers have.
        job.teacher.prepare(job.context("cpu" if ray else device))
    work = partial(_teach, os.getcwd())
    if ray:
        with connect(ray, device, "run.ray") as cluster:
            list(cluster.map(work, [Load([job], cluster.device) for job in jobs]))
        return
    loads, count = share_out(jobs, resolve_device(device), workers)
    threads, gpu = max(1, torch.get_num_threads() // count), loads[0].device != "cpu"
    remedy = "fewer run.workers"
    list(map_in_processes(work, loads, count, uses_gpu=gpu, threads=threads, remedy=remedy))


def share_out(
    jobs: Sequence[TeacherJob], device: torch.device, workers: int
) -> tuple[list[Load], int]:
    """Divide the jobs into loads, and count their processes. A GPU's teachers share one."""
    if device.type != "cuda":
        count = workers or cpu_count(only_physical_cores=True) if device.type == "cpu" else 1
        return [Load([job], str(device)) for job in jobs], min(count, len(jobs))
    gpus = range(torch.cuda.device_count()) if device.index is None else [device.index]
    gpus = gpus[: min(len(jobs), workers or len(jobs))]
    at_once = min(workers // len(gpus) or _TEACHERS_A_GPU, _TEACHERS_A_GPU)
    loads = [Load(jobs[k :: len(gpus)], f"cuda:{gpu}", at_once) for k, gpu in enumerate(gpus)]
    return loads, len(loads)


def _teach(directory: str, load: Load) -> None:
    def teach(job: TeacherJob) -> None:
        size = _CHUNK if load.device == "cpu" else _GPU_CHUNK
        write_trees(job.trees, job.train(load.device), Text(job.folder.parents[1]), size)

    os.chdir(directory)
    # The PCFG's smallest probabilities would otherwise slow a CPU several times.
    torch.set_flush_denormal(True)
    try:
        tasks = [partial(teach, job) for job in load.jobs]
        side_by_side(tasks, torch.device(load.device), min(load.at_once, len(tasks)))
    finally:
        torch.set_flush_denormal(False)
