"""What each transformation gains and costs on one base and one corpus."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ...adut.engine import Adut, Analyser
from ...adut.fitting.samples import Sample
from ...adut.guards import ask_base
from ...adut.profile import Profile
from ...adut.transformations import BUILT_IN, COMPOSITIONS, PUBLISHED
from ...errors import InputError
from ...files import atomic_path
from ...lexicon.lookups import Lexicon
from ...morphology.lemmas import lemma_of
from ...scoring.counts import Counts
from ...scoring.roles import score_frame
from ...structures.frames import Frame, Query, RoleLabeller, ScoredFrame
from ...structures.trees import Tree
from .bootstrap import Gain, paired_gain

FORMAT_VERSION = 1
CONTROL = "none"
DEFAULTS = "defaults"
# The paper's buckets of a verb's count in training, and the rest.
FREQUENCIES = {"0": range(1), "< 3": range(3), "< 7": range(7), "7 or more": range(7, 2**62)}


@dataclass(frozen=True)
class Row:
    """`variants` is new sentences labelled for each sentence. `time` is 1 for the control."""

    setting: str
    counts: Counts
    gain: Gain
    variants: float
    time: float
    by_frequency: dict[str, Counts]


@dataclass(frozen=True)
class Ablation:
    base: str
    corpus: str
    sentences: int
    defaults: list[str]
    rows: list[Row]


def write_ablations(path: Path, ablations: Sequence[Ablation]) -> None:
    stored = {"version": FORMAT_VERSION, "ablations": [*map(asdict, ablations)]}
    with atomic_path(path) as scratch:
        scratch.write_text(json.dumps(stored, indent=1), encoding="utf-8")


def read_ablations(path: Path) -> list[Ablation]:
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
        if stored["version"] != FORMAT_VERSION:
            raise ValueError(f"format {stored['version']} is unknown")
        return [Ablation(**a | {"rows": [*map(_row, a["rows"])]}) for a in stored["ablations"]]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: {error}; write it with `spacy-ssprpn adut ablate`") from error


def _row(stored: dict[str, Any]) -> Row:
    buckets = {name: Counts(**counts) for name, counts in stored["by_frequency"].items()}
    counts, gain = Counts(**stored["counts"]), Gain(*stored["gain"])
    return Row(stored["setting"], counts, gain, stored["variants"], stored["time"], buckets)


class _MeteredBase:
    """Labels the sample itself only once, for all settings, and counts the variants."""

    def __init__(self, base: RoleLabeller, sample: Sample) -> None:
        self._base, self._queries = base, sample.queries
        self.gives_probabilities = getattr(base, "gives_probabilities", True)
        ask_base(base, sample.queries[::10])  # warm up
        started = time.process_time()
        self._originals = ask_base(base, sample.queries)
        self.seconds = time.process_time() - started
        self.variants = 0

    def label(self, queries: Sequence[Query]) -> list[list[ScoredFrame]]:
        if queries is self._queries:
            return self._originals
        self.variants += len(queries)
        return ask_base(self._base, queries)


def _settings() -> dict[str, dict[str, Any]]:
    return {
        CONTROL: {"transformations": []},
        **{name: {"transformations": [name]} for name in BUILT_IN},
        "the paper's ten, plain mean": {
            "transformations": [*PUBLISHED, *COMPOSITIONS],
            "weighted": False,
        },
        "all together": {"transformations": BUILT_IN},
        DEFAULTS: {},
        "defaults, plain mean": {"weighted": False},
        "defaults, no filter": {"filtered": False},
    }


def ablate(
    base: RoleLabeller,
    lexicon: Lexicon,
    profile: Profile,
    sample: Sample,
    second_trees: Sequence[Tree] | None = None,
) -> Iterator[Row]:
    """One row a setting, the control first. `second_trees` add a row for multi-parse ADUT."""
    metered = _MeteredBase(base, sample)
    runs: list[tuple[str, dict[str, Any], Analyser]] = [
        (name, settings, sample.analyse) for name, settings in _settings().items()
    ]
    if second_trees is not None:
        both = list(zip(sample.trees, second_trees, strict=True))
        runs.append(("defaults, with dependencies", {}, lambda at: [[*both[k]] for k in at]))
    # Loading the solver is no part of any setting's time.
    Adut(metered, lexicon, profile, []).label(sample.queries, sample.analyse)
    for name, settings, analyse in runs:
        metered.variants = 0
        started = time.process_time()
        frames = Adut(metered, lexicon, profile, **settings).label(sample.queries, analyse)
        seconds = metered.seconds + time.process_time() - started
        scores = [
            sum(map(score_frame, gold, found), Counts())
            for gold, found in zip(sample.gold, frames, strict=True)
        ]
        if name == CONTROL:
            control_scores, control_seconds = scores, seconds
        yield Row(
            name,
            sum(scores, Counts()),
            paired_gain(control_scores, scores),
            metered.variants / len(sample.queries),
            seconds / control_seconds,
            _by_frequency(profile, sample, frames),
        )


def _by_frequency(
    profile: Profile, sample: Sample, frames: Sequence[Sequence[Frame]]
) -> dict[str, Counts]:
    totals = dict.fromkeys(FREQUENCIES, Counts())
    for tree, wanted, found in zip(sample.trees, sample.gold, frames, strict=True):
        for gold, frame in zip(wanted, found, strict=True):
            if tree.tags[gold.predicate].startswith("VB"):
                for bucket, counts in FREQUENCIES.items():
                    if profile.verb_count(lemma_of(gold.roleset)) in counts:
                        totals[bucket] += score_frame(gold, frame)
    return totals
