"""Measure every figure of a run's report, as plain data. Scores are percentages."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np

from spacy_ssprpn.scoring import baselines
from spacy_ssprpn.scoring.brackets import without_punctuation
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.unsupervised.run.stages import Run
from spacy_ssprpn.unsupervised.student.fewshot import read_gold_trees
from spacy_ssprpn.unsupervised.teachers import FileTeacher, PrpnTeacher
from spacy_ssprpn.unsupervised.teachers.jobs import TeacherJob

from .agreement import measure_agreement
from .gold import Gold, ReportSettings, teacher_trees
from .students import BASELINE, CHOSEN, MATCHED, RANDOM, StudentScorer, unlabelled_scores
from .tables import CUT

DEV = "dev"
_LENGTH_BANDS = {"2-10": 10, "11-20": 20, "21-30": 30, "31-40": 40, "over 40": np.inf}

Parsed = list[list[Sentence]]  # by corpus
Scores = dict[str, dict[str, list[float]]]  # by corpus and protocol, one value an attempt


class RunScorer:
    def __init__(self, run: Run) -> None:
        self.run, self.settings = run, ReportSettings.of(run)
        self.device = run.settings.run.device
        paths = {DEV: self.settings.dev, **self.settings.test}
        self.corpora = {name: Gold(path) for name, path in paths.items()}
        self.train = read_gold_trees(self.settings.train)
        self.seeds = range(self.settings.seeds)
        self.students = StudentScorer(run, self.corpora, self.train)
        self.pretrained = None
        if run.settings.pretrained and self.settings.with_pretrained:
            pretrained = Run(run.settings.with_pretrained(), run.text)
            self.pretrained = StudentScorer(pretrained, self.corpora, self.train)

    def measure(self) -> dict[str, Any]:
        agreement = measure_agreement(self.run.election(), self.train)
        jobs = [job for job in self.run.jobs if not isinstance(job.teacher, FileTeacher)]
        rows = dict(self._teacher_rows(jobs))
        if len(jobs) == len(self.run.jobs):
            rows["vote"] = self._scores([self._vote(self.run)])
        students = [self.students.raw_text(seed) for seed in self.seeds]
        for decoder in students[0]["decoders"]:
            rows[f"student, `{decoder}`"] = _gathered([s["decoders"][decoder] for s in students])
        if self.pretrained:
            guided = self.pretrained.run
            has_transfer = "transfer" in guided.settings.teachers
            helped_by = "transfer from English trees" if has_transfer else "pretrained attention"
            if guided.settings.teachers != self.run.settings.teachers:
                guided.train_teachers()
                if len(jobs) == len(self.run.jobs):
                    rows[f"vote with {helped_by}"] = self._scores([self._vote(guided)])
            scores = self.pretrained.raw_text(0)["decoders"].values()
            name = helped_by if has_transfer else "a pretrained encoder"
            rows[f"student with {name}"] = _gathered(list(scores))
        return {
            "baselines": dict(self._baselines()),
            "models": rows,
            "agreement": agreement,
            "lengths": self._by_length(jobs, [student["sentences"] for student in students]),
            "few_shot": list(self._few_shot()),
        }

    def _scores(self, attempts: Sequence[Parsed]) -> Scores:
        return _gathered([unlabelled_scores(self.corpora, parsed) for parsed in attempts])

    def _cut(self, gold: Gold) -> list[Sentence]:
        return baselines.cut_at_punctuation(gold.sentences, self.run.text.stats.branching)

    def _baselines(self) -> Iterator[tuple[str, Scores]]:
        texts = [gold.sentences for gold in self.corpora.values()]
        yield "left-branching", self._scores([list(map(baselines.left_branching, texts))])
        yield "right-branching", self._scores([list(map(baselines.right_branching, texts))])
        yield CUT, self._scores([list(map(self._cut, self.corpora.values()))])
        drawn = [[baselines.random_branching(text, seed) for text in texts] for seed in self.seeds]
        yield "random", self._scores(drawn)
        yield "best binary tree", self._scores([list(map(baselines.best_binary, texts))])

    def _teacher(self, job: TeacherJob) -> Parsed:
        corpora = list(self.corpora.values())
        return list(map(Gold.bracketed, corpora, teacher_trees(job, corpora, self.device)))

    def _teacher_rows(self, jobs: Sequence[TeacherJob]) -> Iterator[tuple[str, Scores]]:
        for group in dict.fromkeys(job.group for job in jobs):
            copies = [job for job in jobs if job.group == group]
            if isinstance(copies[0].teacher, PrpnTeacher):
                for decoder in ("latent", "latent_unbiased"):
                    parsed = [self._teacher(_with_decoder(job, decoder)) for job in copies]
                    yield f"{group} teachers, `{decoder}`", self._scores(parsed)
            else:
                yield f"{group} teachers", self._scores([self._teacher(job) for job in copies])

    def _vote(self, run: Run) -> Parsed:
        election, corpora = run.election(), list(self.corpora.values())
        trees = [teacher_trees(job, corpora, self.device) for job in run.jobs]
        parsed = []
        for gold, *by_teacher in zip(corpora, *trees, strict=True):
            ballots = list(zip(*by_teacher, strict=True))
            verdicts = election.decide([len(line) for line in gold.lines], ballots)
            parsed.append(gold.bracketed(verdict.extents for verdict in verdicts))
        return parsed

    def _by_length(
        self, jobs: Sequence[TeacherJob], students: Sequence[Sequence[float]]
    ) -> list[dict[str, Any]]:
        """Count how often a student's tree beats a teacher's, and loses to it, by length."""
        gold = self.corpora[DEV]
        lengths = np.array([n for s in gold.sentences if (n := len(without_punctuation(s))) > 1])
        bands = np.searchsorted(list(_LENGTH_BANDS.values()), lengths)
        teachers = [gold.score(self._teacher(job)[0]).values for job in jobs]
        gains = np.array([np.subtract(one, other) for one in students for other in teachers])
        baseline = np.array(gold.score(self._cut(gold)).values)
        return [
            {
                "length": name,
                "sentences": int((bands == band).sum()),
                "baseline": 100 * fmean(baseline[bands == band]),
                "f1": 100 * fmean(np.array(students)[:, bands == band].flat),
                "better": 100 * fmean((gains[:, bands == band] > 0).flat),
                "worse": 100 * fmean((gains[:, bands == band] < 0).flat),
            }
            for band, name in enumerate(_LENGTH_BANDS)
            if teachers and band in bands
        ]

    def _few_shot(self) -> Iterator[dict[str, Any]]:
        """Score each system with a few trees. Chosen trees and pretraining get only the fewest."""
        sizes = sorted(self.settings.few_shot_sizes)
        seeds = range(self.settings.few_shot_seeds or self.settings.seeds)
        wanted = [(self.students, system, size) for system in (BASELINE, RANDOM) for size in sizes]
        if sizes and len(self.run.jobs) > 1:
            wanted += [(self.students, system, sizes[0]) for system in (MATCHED, CHOSEN)]
        if self.pretrained:
            wanted += [(self.pretrained, system, n) for _, system, n in wanted if n == sizes[0]]
        for scorer, system, size in wanted:
            attempts = [scorer.few_shot(system, size, seed) for seed in seeds]
            yield {
                "system": f"pretrained, {system}" if scorer.is_pretrained else system,
                "trees": size,
                "words": fmean(attempt["words"] for attempt in attempts),
                "scores": _gathered([attempt["scores"] for attempt in attempts]),
            }


def _gathered(attempts: Sequence[dict[str, dict[str, float]]]) -> Scores:
    return {
        corpus: {name: [attempt[corpus][name] for attempt in attempts] for name in protocols}
        for corpus, protocols in attempts[0].items()
    }


def _with_decoder(job: TeacherJob, decoder: str) -> TeacherJob:
    return replace(job, kind=job.kind | {"decoder": decoder})
