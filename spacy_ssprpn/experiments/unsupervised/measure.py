"""Every figure of a run's report, as plain data. Scores are percentages."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np

from ...errors import SettingError
from ...models.parser import DECODERS, Parser
from ...scoring import baselines
from ...scoring.brackets import without_punctuation
from ...structures.sentences import Sentence
from ...unsupervised.fewshot import few_shot_parser, read_gold_trees, supervised_parser
from ...unsupervised.jobs import TeacherJob
from ...unsupervised.run import Run, Student
from ...unsupervised.teachers.prpn.teacher import PrpnTeacher
from .agreement import measure_agreement
from .gold import Gold, teacher_trees

DEV = "dev"
_LENGTH_BANDS = {"2-10": 10, "11-20": 20, "21-30": 30, "31-40": 40, "over 40": np.inf}

Parsed = list[list[Sentence]]  # by corpus


class RunScorer:
    def __init__(self, run: Run) -> None:
        if run.settings.report is None:
            raise SettingError("The config has no [report] section that names gold trees.")
        self.run, self.settings = run, run.settings.report
        self.names = [DEV, *self.settings.test]
        self.corpora = [Gold(path) for path in (self.settings.dev, *self.settings.test.values())]
        self.train = read_gold_trees(self.settings.train)
        self.seeds = range(self.settings.seeds)

    def measure(self) -> dict[str, Any]:
        agreement = measure_agreement(self.run.election(), self.train)
        students = [self.run.student(seed) for seed in self.seeds]
        jobs = [job for job in self.run.jobs if job.teacher.parses_new_text]
        teachers = [self._teacher(job) for job in jobs]
        rows = dict(self._teacher_rows(jobs))
        if len(jobs) == len(self.run.jobs):
            rows["vote"] = self._scores([self._vote()])
        rows |= self._student_rows("student", [student.parser for student in students])
        dev = self.corpora[0]
        return {
            "baselines": dict(self._baselines()),
            "models": rows | self._pretrained_rows(),
            "agreement": agreement,
            "lengths": _improved_by_length(
                dev, [t[0] for t in teachers], [dev.parsed_by(s.parser) for s in students]
            ),
            "few_shot": list(self._few_shot(students)),
        }

    def _scores(self, attempts: Sequence[Parsed]) -> dict[str, dict[str, list[float]]]:
        """By corpus and protocol, one value an attempt."""
        return {
            name: {
                protocol: [100 * gold.score(parsed[k], binarised).f1 for parsed in attempts]
                for protocol, binarised in (("n-ary", False), ("binarised", True))
            }
            for k, (name, gold) in enumerate(zip(self.names, self.corpora, strict=True))
        }

    def _baselines(self) -> Iterator[tuple[str, Any]]:
        texts = [gold.sentences for gold in self.corpora]
        yield "left-branching", self._scores([list(map(baselines.left_branching, texts))])
        yield "right-branching", self._scores([list(map(baselines.right_branching, texts))])
        drawn = [[baselines.random_branching(text, seed) for text in texts] for seed in self.seeds]
        yield "random", self._scores(drawn)
        yield "best binary tree", self._scores([list(map(baselines.best_binary, texts))])

    def _teacher(self, job: TeacherJob) -> Parsed:
        return list(map(Gold.bracketed, self.corpora, teacher_trees(job, self.corpora)))

    def _teacher_rows(self, jobs: Sequence[TeacherJob]) -> Iterator[tuple[str, Any]]:
        for group in dict.fromkeys(job.group for job in jobs):
            copies = [job for job in jobs if job.group == group]
            if isinstance(copies[0].teacher, PrpnTeacher):
                for decoder in ("latent", "latent_unbiased"):
                    parsed = [self._teacher(_with_decoder(job, decoder)) for job in copies]
                    yield f"{group} teachers, `{decoder}`", self._scores(parsed)
            else:
                yield f"{group} teachers", self._scores([self._teacher(job) for job in copies])

    def _vote(self) -> Parsed:
        election = self.run.election()
        weights = list(election.weights().values())
        trees = [teacher_trees(job, self.corpora) for job in self.run.jobs]
        parsed = []
        for gold, *by_teacher in zip(self.corpora, *trees, strict=True):
            ballots = list(zip(*by_teacher, strict=True))
            verdicts = election.decide([len(line) for line in gold.lines], ballots, weights)
            parsed.append(gold.bracketed(verdict.extents for verdict in verdicts))
        return parsed

    def _student_rows(self, title: str, parsers: Sequence[Parser]) -> dict[str, Any]:
        decoders = [d for d in DECODERS if d != "chart" or parsers[0].settings["span_weight"]]
        return {
            f"{title}, `{decoder}`": self._scores(
                [[gold.parsed_by(parser, decoder) for gold in self.corpora] for parser in parsers]
            )
            for decoder in decoders
        }

    def _pretrained_run(self) -> Run | None:
        student = self.settings.pretrained
        return Run(self.run.settings.model_copy(update={"student": student})) if student else None

    def _pretrained_rows(self) -> dict[str, Any]:
        if not (run := self._pretrained_run()):
            return {}
        parser = run.student().parser
        parsed = [gold.parsed_by(parser) for gold in self.corpora]
        return {"student with a pretrained encoder": self._scores([parsed])}

    def _few_shot(self, students: Sequence[Student]) -> Iterator[dict[str, Any]]:
        """Each seed draws its own trees, and every system gets the same ones."""
        for size in self.settings.few_shot_sizes:
            if size > len(self.train):
                raise SettingError(f"report.train has {len(self.train)} trees, fewer than {size}.")
            draws = [random.Random(seed).sample(self.train, size) for seed in self.seeds]
            supervised = (supervised_parser(self.run, draws[s], s) for s in self.seeds)
            yield self._few_shot_row("supervised distance parser", size, supervised)
            adapted = (few_shot_parser(self.run, students[s], draws[s], s) for s in self.seeds)
            yield self._few_shot_row("student", size, adapted)
            if size == min(self.settings.few_shot_sizes) and (run := self._pretrained_run()):
                pretrained = [few_shot_parser(run, run.student(), draws[0], 0)]
                yield self._few_shot_row("student with a pretrained encoder", size, pretrained)

    def _few_shot_row(self, system: str, size: int, parsers: Iterable[Parser]) -> dict[str, Any]:
        scores: dict[str, dict[str, list[float]]] = {
            name: {"unlabelled": [], "labelled": []} for name in self.names
        }
        for parser in parsers:
            for name, gold in zip(self.names, self.corpora, strict=True):
                parsed = gold.parsed_by(parser)
                scores[name]["unlabelled"].append(100 * gold.score(parsed).f1)
                scores[name]["labelled"].append(100 * gold.labelled_f1(parsed))
        return {"system": system, "trees": size, "scores": scores}


def _with_decoder(job: TeacherJob, decoder: str) -> TeacherJob:
    settings = job.settings.model_copy(deep=True)
    settings.teachers[job.group].kind["decoder"] = decoder
    return replace(job, settings=settings)


def _improved_by_length(
    gold: Gold, teachers: Sequence[list[Sentence]], students: Sequence[list[Sentence]]
) -> list[dict[str, Any]]:
    """How often a student's tree beats a teacher's, and loses to it, over all such pairs."""
    lengths = np.array([n for s in gold.sentences if (n := len(without_punctuation(s))) > 1])
    bands = np.searchsorted(list(_LENGTH_BANDS.values()), lengths)
    before, after = ([gold.score(p).values for p in group] for group in (teachers, students))
    gains = np.array([np.subtract(student, teacher) for student in after for teacher in before])
    return [
        {
            "length": name,
            "sentences": int((bands == band).sum()),
            "better": 100 * fmean((gains[:, bands == band] > 0).flat),
            "worse": 100 * fmean((gains[:, bands == band] < 0).flat),
        }
        for band, name in enumerate(_LENGTH_BANDS)
        if teachers and band in bands
    ]
