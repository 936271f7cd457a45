"""Tell whether a run's teachers parse better than chance, on the gold trees of `report.dev`."""

from collections.abc import Iterator
from statistics import fmean

from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.scoring.baselines import random_branching, right_branching
from spacy_ssprpn.unsupervised.run.stages import Run
from spacy_ssprpn.unsupervised.teachers import FileTeacher

from .gold import Gold, ReportSettings, teacher_trees


def benchmark_teachers(run: Run, margin: float) -> Iterator[str]:
    """Yield the F1 of each teacher, and fail if one with a vote is within `margin` of chance.

    The score is sentence F1 against binarised gold, which is the paper's protocol.
    """
    gold, weights = Gold(ReportSettings.of(run).dev), run.election().weights()
    drawn = (random_branching(gold.sentences, seed) for seed in range(3))
    chance = 100 * fmean(gold.score(trees, binarised=True).f1 for trees in drawn)
    yield f"random trees: {chance:.1f}"
    right = gold.score(right_branching(gold.sentences), binarised=True)
    yield f"right-branching trees: {100 * right.f1:.1f}"
    failed = []
    for job in run.jobs:
        if isinstance(job.teacher, FileTeacher):
            continue  # it has no trees for other sentences than the text's
        (trees,) = teacher_trees(job, [gold], run.settings.run.device)
        score = 100 * gold.score(gold.bracketed(trees), binarised=True).f1
        yield f"{job.name}: {score:.1f}" + ("" if weights[job.name] else ", left out of the vote")
        if weights[job.name] and score < chance + margin:
            failed.append(job.name)
    if failed:
        raise SettingError(f"{', '.join(failed)}: less than {margin:g} points above random trees.")
