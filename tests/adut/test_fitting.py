import gzip
import json
import math
import random
from dataclasses import replace

import pytest
import torch

from scripts.adut.lexicon import cluster_words
from scripts.adut.report import read_ablations, write_report
from spacy_ssprpn.adut.ablation import Ablation, ablate, write_ablations
from spacy_ssprpn.adut.bases import BioLabeller
from spacy_ssprpn.adut.engine import Adut
from spacy_ssprpn.adut.fitting import trial
from spacy_ssprpn.adut.fitting.pooling import fit_weights
from spacy_ssprpn.adut.fitting.profiles import fit_scale, tune_profile
from spacy_ssprpn.adut.fitting.rules import learn_rules
from spacy_ssprpn.adut.fitting.samples import Case, Sample
from spacy_ssprpn.adut.fitting.setup import Setup
from spacy_ssprpn.adut.polls import Poll, Vote
from spacy_ssprpn.adut.profile import BOUNDARY, Profile
from spacy_ssprpn.adut.transformations import find_transformation
from spacy_ssprpn.adut.transformations.rules import ANY
from spacy_ssprpn.errors import ModelError
from spacy_ssprpn.scoring.bootstrap import paired_gain
from spacy_ssprpn.scoring.calibration import calibrated
from spacy_ssprpn.scoring.counts import Counts
from spacy_ssprpn.structures.frames import Argument, Frame, ScoredFrame
from spacy_ssprpn.structures.lexicon.lookups import bundled_lexicon
from spacy_ssprpn.structures.sentences import Sentence

ENTITLED = "(S (NP (NNP {})) (VP (VBD was) (VP (VBN entitled) ({} (NP (DT a) (NN lot))))) (. .))"


class SubjectsAreAgents:
    def label(self, queries):
        return [[ScoredFrame(at, "x.01", {(0, at): {"ARG0": 0.9}})] for _, (at,), *_ in queries]


def test_rules_generalise_as_far_as_they_stay_right(read, target):
    def sentence(brackets, predicate, roleset, role):
        return Sentence(*read(brackets), (Frame(predicate, roleset, (Argument(0, 1, role),)),))

    train = [
        sentence("(S (NP (PRP He)) (VP (VBD sang)) (. .))", 1, "sing.01", "ARG0"),
        *(sentence(ENTITLED.format(n, "PP (TO to)"), 2, "entitle.01", "ARG2") for n in "ABC"),
        sentence(ENTITLED.format("Jaws", "S"), 2, "entitle.02", "ARG1"),
    ]
    rules = learn_rules(SubjectsAreAgents(), train)
    best = rules["entitle"][0]
    assert (best.source, best.roles, best.pattern[0]) == (-2, {"ARG0": "ARG2"}, (-2, "NP", ANY))

    def variants(*blanks):
        unseen = target(ENTITLED.format(*blanks), "entitled", "entitle.01")
        profile = unseen.profile.with_tables(rules=rules)
        return find_transformation("learned_rules")(replace(unseen, profile=profile))

    (variant,) = variants("Mckinley", "PP (TO to)")
    assert variant.words == ("Mckinley", "sang", ".")
    assert (variant.origins, variant.source_label("ARG0")) == (((0, 1), (2, 3), None), "ARG2")
    assert variants("Rocky", "S") == []


def test_counts_and_the_language_model(toy_treebank):
    profile = Profile.count(toy_treebank * 2)
    assert (profile.verb_count("give"), profile.word_count("THE")) == (2, 4)
    assert profile.verb_form("feed", "VBD") == "fed" and profile.verb_form("feed", "VBZ") is None
    # A one-word sentence is P(word | start) P(end | word), so these cannot exceed 1 in all.
    words = [word for word in profile.table("words") if word != BOUNDARY]
    assert 0.1 < sum(math.exp(profile.log_probability([word])) for word in words) < 1
    assert profile.log_probability(["the", "old"]) > profile.log_probability(["old", "the"])


def test_a_reliable_transformation_outweighs_a_misleading_one():
    def case(right, wrong):
        def says(name, label):
            return Vote(name, (), {(0, 1): {label: 0.9}}, frozenset({0, 1}))

        original = ScoredFrame(1, "x.01", {(0, 1): {"ARG0": 0.5, "ARG1": 0.5}})
        poll = Poll(original, [says("good", right), says("bad", wrong)])
        return Case(poll, Frame(1, "x.01", (Argument(0, 1, right),)))

    weights = fit_weights([case("ARG0", "ARG1"), case("ARG1", "ARG0")] * 25)
    assert weights["good"][""] > 1 > 0.5 > weights["bad"][""]


@pytest.fixture
def misread(scripted, scotty):
    """A base that gets "gazed" wrong and "looked" right, and a sample with that sentence."""
    words, tree = scotty
    gazed = " ".join(words)
    script = {
        gazed: {1: {(2, 6): {"ARG1": 0.3, "ARGM-LOC": 0.4}}},
        gazed.replace("gazed", "looked"): {1: {(2, 6): {"ARG1": 0.9}}},
    }
    gold = Sentence(words, None, (Frame(1, "gaze.01", (Argument(2, 6, "ARG1"),)),))
    return scripted(script), Sample.of("toy", [gold] * 3, lambda batch: [tree] * len(batch))


LIST = "(S (NP (NNP {})) (VP (VBD {}) (, ,) (VBD sold) (CC or) (VBD lent) (NP (NNS {}))) (. .))"
PLAIN = "(S (NP (NNP {})) (VP (VBD {}) (NP (NNS {})) (ADVP (RB often))) (. .))"


def lost_in_lists(words):
    """A tagger that knows "goods" from "days", but only right after the verb."""
    role = {"goods": "B-ARG1", "days": "B-ARGM-TMP"}
    tags = [role.get(word, "O") for word in words]
    if "or" in words:
        tags[-2] = "B-ARG1"
    return [["B-ARG0", "B-V", *tags[2:]]]


@pytest.fixture(scope="module")
def lists(read):
    """Nothing but a variant tells the pooling the object's role, as its tag is the same."""
    chance, sentences = random.Random(0), []
    for number in range(280):
        noun, role = chance.choice([("goods", "ARG1"), ("days", "ARGM-TMP")])
        words, tree = read(chance.choice([LIST, PLAIN]).format(f"N{number}", "used", noun))
        at = words.index(noun)
        frame = Frame(1, "use.01", (Argument(0, 1, "ARG0"), Argument(at, at + 1, role)))
        sentences.append(Sentence(words, tree, (frame,)))
    trees = {sentence.words: sentence.tree for sentence in sentences}
    return Sample.of("lists", sentences, lambda batch: [trees[words] for words in batch])


def fitted(profile, sample, budget, least_gain=0.0):
    base, names = BioLabeller(lost_in_lists), ["phrases", "conjunct", "normalise", "quotation"]
    tuned = tune_profile(
        base,
        bundled_lexicon(),
        profile,
        sample,
        names,
        budget,
        lambda _: None,
        least_gain=least_gain,
    )
    return Adut(base, bundled_lexicon(), tuned)


def test_fitting_finds_the_rewrite_that_helps_and_the_frames_that_need_it(profile, lists):
    adut, unseen = fitted(profile, lists[:240], budget=1.0), lists[240:]
    assert list(adut.transformations) == ["phrases", "conjunct"]
    for case in unseen.cases(adut):
        assert ("conjunct" in case.poll.tried) == ("or" in case.poll.target.words)
    frames = adut.label(unseen.queries, unseen.analyse)
    assert all(counts.f1 == 1 for _, _, counts in unseen.scores(frames))
    assert min(argument.score for (frame,) in frames for argument in frame.arguments) > 0.9


def test_with_no_budget_nothing_is_rewritten(profile, lists):
    assert set(fitted(profile, lists, budget=0.0).transformations) <= {"phrases"}


def test_a_profile_that_gains_nothing_switches_nothing_on(profile, lists):
    plain = [sentence for sentence in lists.sentences() if "or" not in sentence.words]
    sample = Sample.of("plain", plain, lambda batch: [plain[0].tree] * len(batch))
    assert fitted(profile, sample, budget=1.0).profile.tuning["transformations"] == ["respell"]


def test_rewrites_that_gain_too_little_are_fitted_but_left_off(profile, lists):
    adut = fitted(profile, lists, budget=1.0, least_gain=50.0)
    assert not adut.transformations and "conjunct" in adut.profile.tuning["gate"]


def test_the_trial_stops_a_pair_that_has_had_its_words(engine, lists, monkeypatch):
    monkeypatch.setattr(trial, "WORDS_A_PAIR", 20)
    adut = engine(BioLabeller(lost_in_lists), ["phrases", "conjunct"], filtered=False)
    cases, free = trial.run_trial(adut, lists)
    assert free == ["phrases"] and all("phrases" in case.poll.tried for case in cases)
    assert ["conjunct" in case.poll.tried for case in cases] == [True] * 100 + [False] * 180


def test_a_pooled_score_goes_to_the_scale_of_the_base():
    """The base says 0.9 and 0.6 where the pool says 0.8 and 0.5, and both are right as often."""
    cases, before, after = [], [], []
    for said, pooled in (0.9, 0.8), (0.6, 0.5):
        for number in range(2000):
            gold = Frame(1, "x.01", (Argument(0, 1, "ARG0"),) if number < 2000 * pooled else ())
            cases.append(Case(Poll(None, [None]), gold))
            before.append(Frame(1, "x.01", (Argument(0, 1, "ARG0", said),)))
            after.append(Frame(1, "x.01", (Argument(0, 1, "ARG0", pooled),)))
    for has_scores, expected in (True, [0.9, 0.6]), (False, [0.8, 0.5]):
        scale = fit_scale(cases, before, after, has_scores)
        scores = [calibrated(after[k], *scale).arguments[0].score for k in (0, -1)]
        assert scores == pytest.approx(expected, abs=0.01)


def test_ablation_and_report(misread, profile, tmp_path):
    base, sample = misread
    setup = Setup(base, lambda batch: sample.trees[: len(batch)], bundled_lexicon(), None)
    rows = {row.setting: row for row in ablate(setup, profile, sample)}
    assert (rows["none"].counts.f1, rows["split"].gain, rows["split"].variants) == (0, (0, 0, 0), 0)
    assert (rows["predicate"].gain, rows["predicate"].variants) == ((100, 100, 100), 1)
    assert rows["predicate"].by_frequency["< 7"] == Counts(3, 3, 3)
    assert rows["none"].by_construction == {"main clause": Counts(0, 3, 3)}
    ablations = [Ablation("scripted", "toy", 3, [], list(rows.values()))]
    write_ablations(tmp_path / "a.json", ablations)
    assert read_ablations(tmp_path / "a.json") == ablations
    pytest.importorskip("matplotlib")
    write_report(tmp_path / "a.md", ablations)
    assert "| predicate | 100.00 | 100.00 | 100.00 | +100.00 (" in (tmp_path / "a.md").read_text()
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_an_ablation_of_format_1_can_be_reported(tmp_path):
    pytest.importorskip("matplotlib")
    counts = {"correct": 1, "predicted": 2, "gold": 2}
    row = {"counts": counts, "gain": [0, 0, 0], "variants": 0, "time": 1.5}
    rows = [row | {"setting": name, "by_frequency": {"0": counts}} for name in ("none", "defaults")]
    ablation = {"base": "b", "corpus": "c", "sentences": 1, "defaults": [], "rows": rows}
    (tmp_path / "a.json").write_text(json.dumps({"version": 1, "ablations": [ablation]}))
    write_report(tmp_path / "a.md", read_ablations(tmp_path / "a.json"))
    assert "| 1.50 |" in (tmp_path / "a.md").read_text()


def test_the_bootstrap_is_paired_and_as_wide_as_the_binomial():
    right, wrong = Counts(1, 1, 1), Counts(0, 1, 1)
    before = [right] * 200 + [wrong] * 200
    assert paired_gain(before, before) == (0, 0, 0)
    margin = 196 * math.sqrt(0.1 * 0.9 / 400)
    gain = paired_gain(before, [right] * 240 + [wrong] * 160)
    assert gain == pytest.approx((10, 10 - margin, 10 + margin), abs=0.4)


def test_clusters_group_near_vectors():
    noise = torch.randn(16, 8, generator=torch.Generator().manual_seed(0))
    vectors = torch.tensor([1.0] * 8 + [-1.0] * 8)[:, None] + 0.3 * noise
    assert cluster_words("abcdefghijklmnop", vectors) == ["a b c d e f g h", "i j k l m n o p"]


@pytest.mark.parametrize(
    "content, problem",
    [
        (None, "has no"),
        (b"junk", "corrupt"),
        (gzip.compress(b'{"version":9,"table":0}'), "Upgrade"),
    ],
)
def test_a_damaged_profile_names_its_file(profile, tmp_path, content, problem):
    profile.to_folder(tmp_path)
    path = tmp_path / "tuning.json.gz"
    path.write_bytes(content) if content else path.unlink()
    with pytest.raises(ModelError, match=problem) as caught:
        Profile.from_folder(tmp_path).table("tuning")
    assert path.name in str(caught.value)
