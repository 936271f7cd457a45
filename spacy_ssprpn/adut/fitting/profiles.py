"""Building the profile of a base from its training corpus and some held-out data."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from ...errors import InputError
from ...lexicon.lookups import Lexicon
from ...morphology.lemmas import lemma_of
from ...scoring.counts import Counts
from ...scoring.roles import score_frame
from ...structures.frames import RoleLabeller
from ...structures.sentences import Sentence
from ..engine import Adut
from ..profile import Profile
from .rules import learn_rules
from .samples import Parse, Sample
from .tuning import THRESHOLDS, Tuner, collect_cases, fit_weights

# With fewer gold arguments than this, a verb's F1 says little.
MIN_ARGUMENTS = 8

Report = Callable[[str], None]


def learn_profile(
    base: RoleLabeller, train: Sequence[Sentence], parse: Parse, report: Report = print
) -> Profile:
    """The statistics and rules. Sentences without a labelled tree are parsed."""
    if not any(sentence.frames for sentence in train):
        raise InputError("the training data has no frames; see `spacy-ssprpn convert`")
    bare = [s.words for s in train if s.frames and not (s.tree and s.tree.brackets)]
    trees = dict(zip(bare, parse(bare), strict=True))
    train = [replace(sentence, tree=trees.get(sentence.words, sentence.tree)) for sentence in train]
    profile = Profile.count(train)
    report(f"Counted {len(profile.table('words')) - 1} words and {len(profile.verbs)} verbs.")
    rules = learn_rules(base, train)
    report(f"Learned {sum(map(len, rules.values()))} rules for {len(rules)} verbs.")
    return profile.with_tables(rules=rules)


def tune_profile(
    base: RoleLabeller,
    lexicon: Lexicon,
    profile: Profile,
    dev: Sequence[Sample],
    candidates: Sequence[str],
    budget: float,
    report: Report = print,
) -> Profile:
    """Add the base's weak verbs, a weight for each candidate, and the choice among them."""
    profile = profile.with_tables(verb_f1=_verb_f1(Adut(base, lexicon, profile, []), dev))
    # No cap, or the transformations would crowd each other out of the trial.
    adut = Adut(base, lexicon, profile, candidates, min_doubt=THRESHOLDS[0], max_variants=10_000)
    cases = collect_cases(adut, dev)
    choice = Tuner(adut, cases, budget).choose()
    report(
        f"Chose {choice.weights or 'no transformation'} from a doubt of {choice.min_doubt}: "
        f"{choice.gain:+.2f} F1 on dev for {choice.extra_words:.0%} more words."
    )
    # The others are weighted as if each joined the chosen ones.
    others = {
        name: fit_weights(cases, [*choice.weights, name])[name]
        for name in candidates
        if name not in choice.weights
    }
    return profile.with_tables(
        tuning={
            "transformations": list(choice.weights),
            "weights": choice.weights | others,
            "min_doubt": choice.min_doubt,
        }
    )


def _verb_f1(adut: Adut, dev: Sequence[Sample]) -> dict[str, float]:
    """Held-out, since a neural base is close to perfect on what it was trained on."""
    counts: defaultdict[str, Counts] = defaultdict(Counts)
    for sample in dev:
        answers = adut.label(sample.queries, sample.analyse)
        for tree, wanted, found in zip(sample.trees, sample.gold, answers, strict=True):
            for gold, frame in zip(wanted, found, strict=True):
                if tree.tags[gold.predicate].startswith("VB"):
                    counts[lemma_of(gold.roleset)] += score_frame(gold, frame)
    return {verb: round(c.f1, 3) for verb, c in counts.items() if c.gold >= MIN_ARGUMENTS}
