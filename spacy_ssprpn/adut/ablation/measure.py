"""What each transformation gains and costs on one base and one corpus."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ...scoring.calibration import calibration_error, outcomes
from ...scoring.counts import Counts
from ...scoring.roles import score_frame
from ...structures.frames import Frame, RoleLabeller
from ...structures.lexicon.lemmas import lemma_of
from ...structures.lexicon.lookups import Lexicon
from ...structures.sentences import Sentence
from ...structures.trees import Tree
from ..combination import combine
from ..engine import Adut, Analyser
from ..fitting.samples import RememberingBase, Sample
from ..polls import Poll
from ..profile import Profile
from ..transformations import BUILT_IN, COMPOSITIONS, PUBLISHED
from .bootstrap import paired_gain
from .results import CONTROL, DEFAULTS, Row

EVERYTHING = "all together"
# A long sentence has more words than this.
LONG_WORDS = 30
# The paper's buckets of a verb's count in training, and the rest.
FREQUENCIES = {"0": range(1), "< 3": range(3), "< 7": range(7), "7 or more": range(7, 2**62)}
_SENTENCES_A_TURN = 100

Frames = Sequence[Sequence[Frame]]


def _settings(min_doubt: float, quick: bool) -> dict[str, dict[str, Any]]:
    def ungated(*names: str) -> dict[str, Any]:
        return {"transformations": names, "min_doubt": min_doubt}

    settings = {
        CONTROL: {"transformations": []},
        **{name: ungated(name) for name in BUILT_IN},
        "the paper's ten, plain mean": ungated(*PUBLISHED, *COMPOSITIONS) | {"weighted": False},
        EVERYTHING: ungated(*BUILT_IN) | {"max_variants": 10_000},
        DEFAULTS: {},
        "defaults, no gate": {"min_doubt": min_doubt},
        "defaults, plain mean": {"weighted": False},
        "defaults, no filter": {"filtered": False},
    }
    return {name: settings[name] for name in (CONTROL, "phrases", DEFAULTS)} if quick else settings


def ablate(
    base: RoleLabeller,
    lexicon: Lexicon,
    profile: Profile,
    sample: Sample,
    second_trees: Sequence[Tree] | None = None,
    quick: bool = False,
) -> Iterator[Row]:
    """One row a setting, the control first. `second_trees` add a row for multi-parse ADUT."""
    remembering = RememberingBase(base)
    settings = _settings(profile.table("tuning")["min_doubt"], quick)
    runs: list[tuple[str, dict[str, Any], Analyser]] = [
        (name, each, sample.analyse) for name, each in settings.items()
    ]
    if second_trees is not None:
        both = list(zip(sample.trees, second_trees, strict=True))
        runs.append(("defaults, with dependencies", {}, lambda at: [[*both[k]] for k in at]))
    control = Adut(remembering, lexicon, profile, []).label(sample.queries, sample.analyse)
    for name, each, analyse in runs:
        adut = Adut(remembering, lexicon, profile, **each)
        polls = adut.poll(sample.queries, analyse)
        frames = list(map(adut.base.finish, sample.queries, map(adut.decide, polls)))
        row = _row(name, profile, sample, polls, control, frames)
        if name == DEFAULTS:
            engines = Adut(base, lexicon, profile, []), Adut(base, lexicon, profile)
            row = replace(row, time=_relative_time(*engines, sample))
        yield row
        if name in (EVERYTHING, DEFAULTS):
            best = _oracle(adut, sample, polls, row.counts.f1)
            row = _row(f"{name}, oracle", profile, sample, polls, control, best)
            yield replace(row, calibration_error=None)


def _row(
    name: str,
    profile: Profile,
    sample: Sample,
    polls: Sequence[Sequence[Poll]],
    control: Frames,
    frames: Frames,
) -> Row:
    before, after = (
        [sum(map(score_frame, *pair), Counts()) for pair in zip(sample.gold, each, strict=True)]
        for each in (control, frames)
    )
    long = [k for k, query in enumerate(sample.queries) if len(query.words) > LONG_WORDS]
    variants = [
        words
        for query, of_query in zip(sample.queries, polls, strict=True)
        for words in {vote.words for poll in of_query for vote in poll.votes} - {query.words}
    ]
    found = outcomes(sample.sentences(), (Sentence((), None, tuple(each)) for each in frames))
    return Row(
        name,
        sum(after, Counts()),
        paired_gain(before, after),
        len(variants) / len(sample),
        None,
        _by_frequency(profile, sample, frames),
        sum(map(len, variants)) / sample.words,
        paired_gain([before[k] for k in long], [after[k] for k in long]) if long else None,
        calibration_error(found),
        sample.by_construction(frames),
    )


def _oracle(adut: Adut, sample: Sample, polls: Sequence[Sequence[Poll]], f1: float) -> Frames:
    """For each frame the best, by gold, of the base's answer and each variant's.

    The base answers for the spans that a variant does not see.
    """

    def best(poll: Poll, gold: Frame) -> Frame:
        def merit(frame: Frame) -> float:
            counts = score_frame(gold, frame)
            return 2 * counts.correct - f1 * counts.predicted

        readings = [combine(poll.original, [v], {v.transformation: 100.0}) for v in poll.votes]
        return max(map(adut.decode, [poll.original, *readings]), key=merit)

    return [list(map(best, *pair)) for pair in zip(polls, sample.gold, strict=True)]


def _relative_time(control: Adut, adut: Adut, sample: Sample) -> float:
    """The two take turns, so that other work on the machine slows both alike."""
    seconds = [0.0, 0.0]
    adut.label(sample.queries[:_SENTENCES_A_TURN], sample.analyse)  # loads its tables
    for turn, start in enumerate(range(0, len(sample), _SENTENCES_A_TURN)):
        part = sample[start : start + _SENTENCES_A_TURN]
        for which in (turn % 2, 1 - turn % 2):
            started = time.process_time()
            (control, adut)[which].label(part.queries, part.analyse)
            seconds[which] += time.process_time() - started
    return seconds[1] / seconds[0] if seconds[0] else 1.0


def _by_frequency(profile: Profile, sample: Sample, frames: Frames) -> dict[str, Counts]:
    totals = dict.fromkeys(FREQUENCIES, Counts())
    for tree, gold, counts in sample.scores(frames):
        if tree.tags[gold.predicate].startswith("VB"):
            for bucket, frequencies in FREQUENCIES.items():
                if profile.verb_count(lemma_of(gold.roleset)) in frequencies:
                    totals[bucket] += counts
    return totals
