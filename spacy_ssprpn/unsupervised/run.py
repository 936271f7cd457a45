"""The stages of a run. Each takes up whatever an earlier call has finished or begun."""

import sys
from collections.abc import Sequence
from pathlib import Path

import torch

from ..errors import InputError, SettingError
from ..files import file_digest
from ..pipeline.encoders.convolution import ConvolutionEncoder
from ..pipeline.layers.device import resolve_device
from ..pipeline.parser.model import Parser
from ..structures.trees import Extent
from .jobs import TeacherJob, list_jobs, write_trees
from .lines import Line
from .parallel import teach_all
from .records import fingerprint
from .settings import Settings, resolve
from .silver import Election
from .staleness import encoder_files, result_folder
from .student import Multitask, train_parser
from .teachers.prpn.network import Prpn
from .teachers.prpn.teacher import PrpnTeacher
from .text import Text


class Run:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.text = settings, Text(settings.run.folder)
        self.jobs = list_jobs(settings, self.text)

    def train_teachers(self) -> None:
        self._check_student()
        waiting = [job for job in self.jobs if not job.trees.exists()]
        print(f"{len(waiting)} of {len(self.jobs)} teachers to train", file=sys.stderr)
        run = self.settings.run
        for job in waiting:
            # A cluster's head may lack the device that its workers have.
            job.teacher.prepare(job.context("cpu" if run.ray else run.device))
        if waiting:
            teach_all(waiting, run)

    def election(self, **students: Path) -> Election:
        if waiting := [job.name for job in self.jobs if not job.trees.exists()]:
            raise InputError(
                f"{', '.join(waiting)}: not trained on this text with these settings. "
                "Run train-teachers first."
            )
        voters = {job.name: job.trees for job in self.jobs} | students
        return Election(self.text, voters, self.settings.vote)

    def student(self, seed: int = 0) -> "Student":
        """After each round but the last, the student parses the text and joins the voters."""
        voters: dict[str, Path] = {}
        for number in range(1, self.settings.student.rounds + 1):
            silver = self.election(**voters).silver()
            recipe = self.settings.student.model_dump(exclude={"rounds"})
            parent, inputs = self.settings.run.folder / "students", (silver.key, recipe, seed)
            student = Student(self, result_folder(parent, "", inputs, self._encoder_files()), seed)
            train_parser(
                student.parser,
                silver,
                self.settings.student.training,
                seed,
                student.folder / "student.safetensors",
                f"student, round {number}",
                student.multitask,
            )
            trees = student.folder / "trees.jsonl"
            if number < self.settings.student.rounds and not trees.exists():
                write_trees(trees, student.parse, self.text)
            voters[f"student-{number}"] = trees
        return student

    def student_key(self, seed: int) -> str:
        """Identifies the pipeline that `student` leads to, without training it."""
        return fingerprint(
            self.election().folder.name,
            self.settings.student.model_dump(),
            sorted(map(file_digest, self._encoder_files())),
            self.text.stats.lang.lower(),
            seed,
        )

    def _encoder_files(self) -> set[Path]:
        resolve(self.settings.student.encoder, "student.encoder")
        return encoder_files(self.settings.student.encoder, self.settings.run.code)

    def warm_start_job(self, seed: int) -> TeacherJob | None:
        """Each seed starts from another copy, as far as there are copies."""
        group = self.settings.student.warm_start
        if group is None:
            return None
        jobs = [job for job in self.jobs if job.group == group]
        if not jobs or not isinstance(jobs[0].teacher, PrpnTeacher):
            raise SettingError(f'student.warm_start is "{group}", not a group of PRPN teachers.')
        if self.text.stats.branching == "left":
            raise SettingError(
                "The text is left-branching, so its PRPN teachers read it backwards and a "
                "student cannot start from one. Set student.warm_start to null."
            )
        return jobs[seed % len(jobs)]

    def _check_student(self) -> None:
        """A slip in the student's settings should not come to light after hours of training."""
        Student.untrained(self)
        self.warm_start_job(0)


class Student:
    """A parser, and the language model that shares its parsing network if the config has one."""

    def __init__(self, run: Run, folder: Path, seed: int) -> None:
        torch.manual_seed(seed)
        self.folder = folder
        self.parser, network = self.untrained(run)
        if job := run.warm_start_job(seed):
            _start_from(job, run.settings.run.device, network)
        share = run.settings.student.supervised_share
        self.multitask = Multitask(network, run.text, share) if network else None
        device = resolve_device(run.settings.run.device)
        for module in filter(None, (self.parser, network)):
            module.to(device)

    @staticmethod
    def untrained(run: Run) -> tuple[Parser, Prpn | None]:
        settings = run.settings.student
        encoder = resolve(settings.encoder, "student.encoder")(line.tokens for line in run.text)
        parser = Parser(
            encoder,
            decoder=settings.decoder,
            alpha=settings.alpha,
            distance_weight=settings.distance_weight,
            span_weight=settings.span_weight,
        )
        if settings.language_model is None and settings.warm_start is None:
            return parser, None
        if settings.language_model is None or not isinstance(encoder, ConvolutionEncoder):
            raise SettingError(
                "student.warm_start needs a student.language_model, and that needs the "
                "ConvolutionEncoder, which cannot see the word to be predicted."
            )
        return parser, Prpn(encoder, parser.head.distances, settings.language_model)

    def parse(self, lines: Sequence[Line]) -> list[list[Extent]]:
        trees = self.parser.parse([line.tokens for line in lines])
        return [line.over_words(tree.chains()) for line, tree in zip(lines, trees, strict=True)]


def _start_from(job: TeacherJob, device: str, network: Prpn | None) -> None:
    teacher = job.teacher
    assert isinstance(teacher, PrpnTeacher) and network is not None
    try:
        network.load_state_dict(teacher.train_network(job.context(device))[1].state_dict())
    except RuntimeError as error:
        raise SettingError(
            f"To start from {job.name}, the student needs its vocabulary size, widths and "
            f"layers: {error}"
        ) from None
