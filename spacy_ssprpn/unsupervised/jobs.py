"""The teachers that a config names, each with its seed, its folder and its trees."""

import runpy
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch

from ..errors import SettingError
from ..files import file_digest
from ..pipeline.layers.device import resolve_device
from ..structures.trees import Extent
from .batches import chunks
from .lines import Line, mirror
from .records import read_records, write_records
from .settings import Settings, resolve
from .staleness import result_folder, user_files
from .teachers import Parse, Teacher, TeacherContext
from .text import Text

# Sentences parsed at a time. The more there are, the larger the batches of one length.
_CHUNK, _GPU_CHUNK = 5000, 30_000


@dataclass(frozen=True)
class TeacherJob:
    """One copy of a group of teachers. It is plain data, so another process can take it up."""

    settings: Settings
    group: str
    copy: int
    folder: Path

    @property
    def name(self) -> str:
        return f"{self.group}-{self.copy}"

    @property
    def trees(self) -> Path:
        """Exists only once the teacher has finished."""
        return self.folder / "trees.jsonl"

    @property
    def teacher(self) -> Teacher:
        return _make_teacher(self.settings, self.group)

    def context(self, device: str) -> TeacherContext:
        """Seeds torch, so that a teacher is built the same way each time."""
        text = Text(self.settings.run.folder)
        if self.teacher.leans_right and text.stats.branching == "left":
            text = text.mirrored()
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


def list_jobs(settings: Settings, text: Text) -> list[TeacherJob]:
    jobs = []
    for name, group in settings.teachers.items():
        teacher = _make_teacher(settings, name)
        inputs = (group.kind, teacher.source_digest(), text.stats.digest, text.stats.branching)
        files = user_files(group.kind, settings.run.code)
        for copy in range(1, group.copies + 1):
            folder = result_folder(
                settings.run.folder / "teachers", f"{name}-{copy}-", inputs, files
            )
            jobs.append(TeacherJob(settings, name, copy, folder))
    if not jobs:
        raise SettingError("The config has no teachers. Give a group in [teachers] some copies.")
    return jobs


def teach(job: TeacherJob, device: str) -> None:
    """Train one teacher, and have it parse the text."""
    chunk_size = _CHUNK if device == "cpu" else _GPU_CHUNK
    write_trees(job.trees, job.train(device), Text(job.settings.run.folder), chunk_size)


def write_trees(path: Path, parse: Parse, lines: Iterable[Line], chunk_size: int = _CHUNK) -> None:
    """A record a line: the multi-word extents below the root."""

    def records() -> Iterator[list[Extent]]:
        for chunk in chunks(lines, chunk_size):
            for line, tree in zip(chunk, parse(chunk), strict=True):
                if not all(0 <= start < end <= len(line) for start, end in tree):
                    raise SettingError(f"{path}: the phrases {tree} do not fit {line.words}")
                yield sorted({(int(s), int(e)) for s, e in tree if 1 < e - s < len(line)})

    write_records(path, records())


def read_extents(path: Path) -> Iterator[frozenset[Extent]]:
    return (frozenset(map(tuple, record)) for record in read_records(path))


def _make_teacher(settings: Settings, group: str) -> Teacher:
    if settings.run.code:
        _import_once(settings.run.code.resolve(), file_digest(settings.run.code))
    teacher = resolve(settings.teachers[group].kind, f"teachers.{group}.kind")
    if not isinstance(teacher, Teacher):
        raise SettingError(f"[teachers.{group}.kind] must name a function that returns a Teacher.")
    return teacher


@cache
def _import_once(code: Path, digest: str) -> None:
    runpy.run_path(str(code))
