"""Builds the profile of a base from its training corpus and labelled text that it never saw."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ...errors import InputError
from ...scoring.calibration import fit_calibration
from ...scoring.counts import Counts
from ...scoring.roles import score_frame
from ...structures.frames import Frame, RoleLabeller
from ...structures.lexicon.lemmas import lemma_of
from ...structures.lexicon.lookups import Lexicon
from ...structures.sentences import Sentence
from ..engine import Adut
from ..pooling import LogOddsPool
from ..profile import Profile
from ..transformations import RESPELL
from .gate import fit_gate
from .pooling import fit_corrector, fit_weights, right_roles
from .rules import learn_rules
from .samples import Case, Parse, RememberingBase, Sample, errors_in
from .trial import run_trial, words_labelled
from .trust import fit_trust

# With fewer gold arguments than this, a verb's F1 says little.
MIN_ARGUMENTS = 8
# Frames with fewer expected errors seldom change, and most of a strong labeller's have fewer.
MIN_DOUBT = 0.25
# One sentence in this many is kept back, to check the fit and scale its scores.
CHECK_EVERY = 7
_SIZES_OF_GROUPS = (1, 1, 2, 3)

Report = Callable[[str], None]


def with_trees(train: Sequence[Sentence], parse: Parse) -> list[Sentence]:
    """Parse the sentences that have frames and no labelled tree."""
    if not any(sentence.frames for sentence in train):
        raise InputError("the training data has no frames; see `spacy-ssprpn convert`")
    bare = [s.words for s in train if s.frames and not (s.tree and s.tree.brackets)]
    trees = dict(zip(bare, parse(bare), strict=True))
    return [replace(sentence, tree=trees.get(sentence.words, sentence.tree)) for sentence in train]


def with_rules(
    base: RoleLabeller, profile: Profile, sentences: Sequence[Sentence], report: Report = print
) -> Profile:
    """Return the profile with transformation rules learned from `sentences`."""
    rules = learn_rules(base, sentences)
    report(f"Learned {sum(map(len, rules.values()))} rules for {len(rules)} verbs.")
    return profile.with_tables(rules=rules)


def tune_profile(
    base: RoleLabeller,
    lexicon: Lexicon,
    profile: Profile,
    sample: Sample,
    candidates: Sequence[str],
    budget: float,
    report: Report = print,
    any_tagger: bool = False,
    least_gain: float = 0.0,
) -> Profile:
    """Add the base's weak verbs, the gate and the pooling. `sample` is in random order.

    `budget` caps the words of the variants, as a multiple of the words of the text. A profile for
    `any_tagger` overrules its base only in sentences whose tags are as flawed as those of this one.
    """
    base = RememberingBase(base)
    checked = -(-len(sample) // CHECK_EVERY)
    check, sample = sample[:checked], sample[checked:] or sample
    frames = Adut(base, lexicon, profile, []).label(sample.queries, sample.analyse)
    for construction, counts in sample.by_construction(frames).items():
        report(f"{construction:>24}: {errors_in(counts):6,} errors, F1 {100 * counts.f1:.1f}")
    profile = profile.with_tables(verb_f1=_verb_f1(sample, frames))

    trial = run_trial(Adut(base, lexicon, profile, candidates, min_doubt=MIN_DOUBT), sample)
    groups = [_in_groups(case, trial.free, seed) for seed, case in enumerate(trial.cases)]
    pooling: dict[str, Any] = {"weights": fit_weights([case for each in groups for case in each])}
    # One version of each frame, or the few frames that had every vote would be learnt by heart.
    mixed = [
        case if number % 4 == 0 else each[0]
        for number, (case, each) in enumerate(zip(trial.cases, groups, strict=True))
    ]
    pooling["corrector"] = fit_corrector(_voted(mixed), LogOddsPool(pooling))
    gate = fit_gate(trial, LogOddsPool(pooling), budget * sample.words)
    tuning: dict[str, Any] = {
        "transformations": [*trial.free, *gate],
        "min_doubt": MIN_DOUBT,
        "gate": gate,
        "pooling": pooling,
    }

    def engine() -> Adut:
        return Adut(base, lexicon, profile.with_tables(tuning=tuning))

    # The gate picks the hardest frames, so the pooling learns again from those.
    pooling |= _refitted(groups, mixed, sample.cases(engine()))
    if any_tagger:
        pooling["trust_line"] = fit_trust(trial.cases)
    adut = engine()
    cases = check.cases(adut)
    before = [adut.decode(case.poll.original) for case in cases]
    pooling["bar"] = round(min(max(_total(cases, before).f1 / 2, 0.35), 0.45), 2)
    after = engine().decide([case.poll for case in cases])
    pooling["scale"] = fit_scale(cases, before, after, base.gives_probabilities)
    old, new = (100 * _total(cases, each).f1 for each in (before, after))
    extra = sum(words_labelled(case.poll).total() for case in cases) / check.words
    report(
        f"With {', '.join(tuning['transformations']) or 'no transformation'}, F1 on {len(check):,} "
        f"sentences kept back goes from {old:.2f} to {new:.2f}, for {extra:.0%} more words."
    )
    if new <= old + least_gain and tuning["transformations"]:
        report("That is too little gain, so the profile switches none of them on.")
        tuning["transformations"] = []
    tuning["transformations"].insert(0, RESPELL)
    return profile.with_tables(tuning=tuning)


def _in_groups(case: Case, free: Sequence[str], seed: int) -> list[Case]:
    """Split a case's votes into small random groups, since the gate passes only a few at once."""
    chance, groups = random.Random(seed), list[Case]()
    names = list(words_labelled(case.poll))
    chance.shuffle(names)
    while names or not groups:
        size = chance.choice(_SIZES_OF_GROUPS)
        groups.append(case.with_votes_of([*free, *names[:size]]))
        del names[:size]
    return groups


def _voted(cases: Sequence[Case]) -> list[Case]:
    """Return the cases that have votes, shuffled."""
    voted = [case for case in cases if case.poll.votes]
    random.Random(0).shuffle(voted)
    return voted


def _refitted(
    groups: Sequence[Sequence[Case]], mixed: Sequence[Case], gated: Sequence[Case]
) -> dict[str, Any]:
    """Fit the weights and the corrector on the votes of the trial and of a run with the gate."""
    rewritten = [case for case in gated if words_labelled(case.poll)]
    weights = fit_weights([*rewritten, *(case for each in groups for case in each)])
    cases = [*gated, *(case for case in mixed if words_labelled(case.poll))]
    corrector = fit_corrector(_voted(cases), LogOddsPool({"weights": weights}))
    return {"weights": weights, "corrector": corrector}


def _total(cases: Sequence[Case], frames: Sequence[Frame]) -> Counts:
    return sum(map(score_frame, (case.gold for case in cases), frames), Counts())


def fit_scale(
    cases: Sequence[Case], before: Sequence[Frame], after: Sequence[Frame], has_scores: bool
) -> list[float]:
    """Fit the slope and offset that map a pooled score to an equally reliable score of the base.

    The base's own calibration then holds for both, though it was fitted on other labels.
    """

    def calibration(frames: Sequence[Frame]) -> tuple[float, float]:
        return fit_calibration(
            [
                (argument.score, argument[:3] in right_roles(case.gold))
                for case, frame in zip(cases, frames, strict=True)
                if case.poll.votes
                for argument in frame.arguments
            ]
        )

    slope, offset = calibration(after)
    base_slope, base_offset = calibration(before) if has_scores else (1.0, 0.0)
    if min(slope, base_slope) <= 0:
        return []
    return [round(slope / base_slope, 4), round((offset - base_offset) / base_slope, 4)]


def _verb_f1(sample: Sample, frames: Sequence[Sequence[Frame]]) -> dict[str, float]:
    """Return each verb's F1 on held-out text, since a base is near perfect on its training data."""
    totals: defaultdict[str, Counts] = defaultdict(Counts)
    for tree, gold, counts in sample.scores(frames):
        if tree.tags[gold.predicate].startswith("VB") and gold.roleset:
            totals[lemma_of(gold.roleset)] += counts
    return {verb: round(c.f1, 3) for verb, c in totals.items() if c.gold >= MIN_ARGUMENTS}
