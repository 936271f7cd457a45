"""Measures what each transformation gains and costs, for one base labeller and one corpus."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..files import atomic_path
from ..scoring.bootstrap import Gain, paired_gain
from ..scoring.calibration import calibration_error, outcomes
from ..scoring.counts import Counts
from ..scoring.roles import score_frame
from ..structures.frames import Frame
from ..structures.lexicon.lemmas import lemma_of
from ..structures.sentences import Sentence
from ..structures.spelling import Spelling
from .engine import Adut
from .fitting.samples import RememberingBase, Sample
from .fitting.setup import Setup
from .profile import Profile
from .respelling.language import bundled_spelling
from .transformations import BUILT_IN, COMPOSITIONS, PUBLISHED, RESPELL

FORMAT_VERSION = 2
CONTROL, DEFAULTS, EVERYTHING = "none", "defaults", "all together"
# A long sentence has more words than this.
LONG_WORDS = 30
# The paper's buckets of a verb's count in training, and the rest.
FREQUENCIES = {"0": range(1), "< 3": range(3), "< 7": range(7), "7 or more": range(7, 2**62)}
_SENTENCES_A_TURN = 100


@dataclass(frozen=True)
class Row:
    """Holds one setting's results, with `variants` per sentence and `words` per input word."""

    setting: str
    counts: Counts
    gain: Gain
    variants: float
    time: float | None
    by_frequency: dict[str, Counts]
    words: float | None
    long_gain: Gain | None
    calibration_error: float | None
    by_construction: dict[str, Counts]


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


def _settings(min_doubt: float, quick: bool) -> dict[str, dict[str, Any]]:
    def ungated(*names: str) -> dict[str, Any]:
        return {"transformations": names, "min_doubt": min_doubt}

    settings = {
        CONTROL: {"transformations": []},
        **{name: ungated(name) for name in (RESPELL, *BUILT_IN)},
        "the paper's ten, plain mean": ungated(*PUBLISHED, *COMPOSITIONS) | {"weighted": False},
        EVERYTHING: ungated(RESPELL, *BUILT_IN) | {"max_variants": 10_000},
        DEFAULTS: {},
        "defaults, no gate": {"min_doubt": min_doubt},
        "defaults, plain mean": {"weighted": False},
        "defaults, no filter": {"filtered": False},
    }
    return {name: settings[name] for name in (CONTROL, "phrases", DEFAULTS)} if quick else settings


def ablate(setup: Setup, profile: Profile, sample: Sample, quick: bool = False) -> Iterator[Row]:
    """Evaluate ADUT under each setting and yield its results, starting with the base alone."""
    spelling = None if setup.foreign else bundled_spelling()
    remembering, control = RememberingBase(setup.base), None
    for name, settings in _settings(profile.tuning["min_doubt"], quick).items():
        adut = Adut(setup.base, setup.lexicon, profile, spelling=spelling, **settings)
        spellings, queries = zip(*map(adut.respelt, sample.queries), strict=True)
        changed = [k for k, each in enumerate(spellings) if each.words != each.written]
        trees = dict(zip(changed, setup.parse([queries[k].words for k in changed]), strict=True))
        trees_of = [trees.get(k, tree) for k, tree in enumerate(sample.trees)]
        respelt = Sample(sample.name, list(queries), sample.gold, trees_of)
        relative_time = _relative_time(adut, respelt) if name == DEFAULTS else None
        adut = Adut(remembering, setup.lexicon, profile, **settings)
        polls = adut.poll(queries, respelt.analyse)
        finished = map(adut.base.finish, queries, map(adut.decide, polls))
        frames = list(map(Spelling.written_frames, spellings, finished))
        variants = [
            words
            for query, of_query in zip(queries, polls, strict=True)
            for words in {vote.words for poll in of_query for vote in poll.votes} - {query.words}
        ]
        scores = [
            sum(map(score_frame, *p), Counts()) for p in zip(sample.gold, frames, strict=True)
        ]
        control = control or scores
        long = [k for k, query in enumerate(queries) if len(query.words) > LONG_WORDS]
        found = outcomes(sample.sentences(), (Sentence((), None, tuple(each)) for each in frames))
        yield Row(
            name,
            sum(scores, Counts()),
            paired_gain(control, scores),
            len(variants) / len(sample),
            relative_time,
            _by_frequency(profile, sample, frames),
            sum(map(len, variants)) / sample.words,
            paired_gain([control[k] for k in long], [scores[k] for k in long]) if long else None,
            calibration_error(found),
            sample.by_construction(frames),
        )


def _relative_time(adut: Adut, sample: Sample) -> float:
    """Time the variants against the base alone, in turns, so that other work slows both alike."""
    seconds = [0.0, 0.0]
    adut.label(sample.queries[:_SENTENCES_A_TURN], sample.analyse)  # loads its tables
    for turn, start in enumerate(range(0, len(sample), _SENTENCES_A_TURN)):
        part = sample[start : start + _SENTENCES_A_TURN]
        for is_full in (turn % 2, 1 - turn % 2):
            started = time.process_time()
            adut.label(part.queries, part.analyse) if is_full else adut.label_alone(part.queries)
            seconds[is_full] += time.process_time() - started
    return seconds[1] / seconds[0] if seconds[0] else 1.0


def _by_frequency(
    profile: Profile, sample: Sample, frames: Sequence[Sequence[Frame]]
) -> dict[str, Counts]:
    totals = dict.fromkeys(FREQUENCIES, Counts())
    for tree, gold, counts in sample.scores(frames):
        if tree.tags[gold.predicate].startswith("VB"):
            for bucket, frequencies in FREQUENCIES.items():
                if profile.verb_count(lemma_of(gold.roleset)) in frequencies:
                    totals[bucket] += counts
    return totals
