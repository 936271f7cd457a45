"""Runs the teachers, the vote and the student. Each stage reuses earlier commands' results."""

import sys
from functools import partial
from pathlib import Path
from typing import cast

import torch

from ...errors import InputError, SettingError
from ...files import check_output, file_digest
from ...pipeline.inputs.sources import text_files
from ...pipeline.layers.device import resolve_device
from ...pipeline.sentences.languages import check_finds_words
from ..fingerprints import encoder_files, fingerprint, user_files
from ..student.training import Student
from ..teachers.base import parse_by_parser
from ..teachers.jobs import TeacherJob, make_teacher, teach_all, write_trees
from ..teachers.prpn.teacher import PrpnTeacher
from ..text.corpus import TEXT_FILE, Text, read_sentences, write_text
from ..vote.election import Election
from .budget import most_words
from .config import RunConfig, describe_source
from .settings import Settings
from .upgrade import upgrade_result


class Run:
    """Holds a run's settings and text, and a job for each of its teachers."""

    def __init__(self, settings: Settings, text: Text) -> None:
        self.settings, self.text, self.jobs = settings, text, list[TeacherJob]()
        code = settings.run.code
        for group, section in settings.teachers.items():
            kind = section.kind
            source = make_teacher(group, kind, code).source_digest()
            inputs = (kind, source, text.stats.digest, text.stats.branching)
            for name in (f"{group}-{copy + 1}" for copy in range(section.copies)):
                folder = self._folder(f"teachers/{name}-", inputs, user_files(kind, code))
                self.jobs.append(TeacherJob(group, name, kind, code, folder))
        if not self.jobs:
            raise SettingError("The config has no teachers. Give a group in [teachers] copies.")
        self._encoder_files = encoder_files(settings.student.encoder, code)

    @classmethod
    def start(cls, config: RunConfig, folder: Path | None = None) -> "Run":
        """Tokenise the text into the run's folder, or for a trial into another `folder`."""
        run, text = config.settings.run, config.settings.text
        if not run.ray:
            resolve_device(run.device)
        for name, group in config.settings.teachers.items():
            make_teacher(name, group.kind, run.code)
        check_finds_words(text.lang, text.tokenizer)
        check_output(run.folder / TEXT_FILE, text_files(text.paths), overwrite=True)
        most = most_words(config.values)
        written = write_text(folder or run.folder, read_sentences(text), text, most)
        settings = config.settings_for(written.stats.words)
        if folder is None:
            config.record["source"] = describe_source(text)
            config.save(settings)
        return cls(settings, written)

    @classmethod
    def open(cls, config: RunConfig) -> "Run":
        """Open the run that `start` made, unless the settings now name another text."""
        text = Text(config.folder)
        then, now = config.record["source"], describe_source(config.settings.text)
        # The files may move, and the run outlives them.
        if "digests" in now and then:
            then, now = then | {"paths": then["digests"]}, now | {"paths": now["digests"]}
        names = sorted(then.keys() - {"digests"})
        if changes := [f"text.{name}" for name in names if then[name] != now[name]]:
            raise InputError(
                f"The teachers in {config.folder} learned from another text: see "
                f"{' and '.join(changes)}. Run train-teachers on the new one first."
            )
        return cls(config.settings_for(text.stats.words), text)

    def train_teachers(self) -> None:
        stats, run = self.text.stats, self.settings.run
        unused = f", {stats.unused:,} more than budget.minutes allows" if stats.unused else ""
        print(
            f"{stats.words:,} words in {stats.sentences:,} sentences ({stats.left_out:,} too "
            f"short or too long{unused}), read as {stats.branching}-branching",
            flush=True,
        )
        # A slip in the student's settings should not come to light after hours of training.
        Student.untrained(self.settings.student, self.text)
        self._warm_starts()
        waiting = [job for job in self.jobs if not job.trees.exists()]
        print(f"{len(waiting)} of {len(self.jobs)} teachers to train", file=sys.stderr)
        if waiting:
            teach_all(waiting, run.device, run.workers, run.ray)

    def election(self, **students: Path) -> Election:
        if waiting := [job.name for job in self.jobs if not job.trees.exists()]:
            raise InputError(
                f"{', '.join(waiting)}: not trained on this text with these settings. "
                "Run train-teachers first."
            )
        return self._election(students)

    def student(self, seed: int = 0) -> Student:
        """Train the student. After each round but the last, its trees join the next vote."""
        settings, voters = self.settings.student, dict[str, Path]()
        for number in range(1, settings.rounds + 1):
            election = self.election(**voters)
            inputs = (election.key, settings.model_dump(exclude={"rounds"}), seed)
            folder = self._folder("students/", inputs, self._encoder_files)
            silver, student = election.silver(), self._new_student(election, seed)
            student.key, title = folder.name, f"student, round {number}"
            student.train(silver, settings.training, seed, folder / "student.safetensors", title)
            if number < settings.rounds:
                voters[f"student-{number}"] = self._trees_of(student)
        return student

    def dispute(self, student: Student) -> Election:
        """Return a vote with at least two voters: the teachers, or a lone one and the student."""
        if len(self.jobs) > 1:
            return self.election()
        return self.election(student=self._trees_of(student))

    def student_key(self, seed: int) -> str:
        """Return the fingerprint of the parser that `student` leads to, without any training."""
        recipe, files = self.settings.student.model_dump(), map(file_digest, self._encoder_files)
        lang = self.text.stats.lang.lower()
        return fingerprint(self._election({}).key, recipe, sorted(files), lang, seed)

    def _trees_of(self, student: Student) -> Path:
        """Return the file of a student's trees for the text, which is written on first use."""
        trees = self.text.folder / "students" / student.key / "trees.jsonl"
        if not trees.exists():
            write_trees(trees, partial(parse_by_parser, student.parser), self.text)
        return trees

    def _election(self, students: dict[str, Path]) -> Election:
        voters = {job.name: job.trees for job in self.jobs} | students
        return Election(self.text, voters, self.settings.vote)

    def _folder(self, prefix: str, inputs: tuple[object, ...], files: frozenset[Path]) -> Path:
        folder = self.text.folder / f"{prefix}{fingerprint(*inputs, files=files)}"
        upgrade_result(self.text.folder / f"{prefix}{fingerprint(*inputs)}", folder, files)
        return folder

    def _new_student(self, election: Election, seed: int) -> Student:
        """Build a student, which may start from a PRPN teacher that has not failed."""
        torch.manual_seed(seed)
        binary = self.settings.vote.method != "majority"
        student = Student.untrained(self.settings.student, self.text, binary)
        device = self.settings.run.device
        if (jobs := self._warm_starts()) and student.language_model:
            jobs = [job for job in jobs if election.weights()[job.name]] or jobs
            job = jobs[seed % len(jobs)]
            weights = cast(PrpnTeacher, job.teacher).train_network(job.context(device)).state_dict()
            try:
                student.language_model.load_state_dict(weights)
            except RuntimeError as error:
                raise SettingError(
                    f"To start from {job.name}, the student needs its vocabulary size, widths, "
                    f"batch_norm and layers: {error}"
                ) from None
        student.networks().to(resolve_device(device))
        return student

    def _warm_starts(self) -> list[TeacherJob]:
        group = self.settings.student.warm_start
        jobs = [job for job in self.jobs if job.group == group]
        if group and not (jobs and isinstance(jobs[0].teacher, PrpnTeacher)):
            raise SettingError(f'student.warm_start is "{group}", not a group of PRPN teachers.')
        if group and self.text.stats.branching == "left":
            raise SettingError(
                "The text is left-branching, so its PRPN teachers read it backwards and a "
                "student cannot start from one. Set student.warm_start to null."
            )
        return jobs
