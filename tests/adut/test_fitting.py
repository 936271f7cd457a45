import gzip
import math
from dataclasses import replace

import pytest
import torch

from spacy_ssprpn.adut.combination import Vote
from spacy_ssprpn.adut.engine import Poll
from spacy_ssprpn.adut.fitting.lexicon import cluster_words
from spacy_ssprpn.adut.fitting.profiles import tune_profile
from spacy_ssprpn.adut.fitting.rules import learn_rules
from spacy_ssprpn.adut.fitting.samples import Sample
from spacy_ssprpn.adut.fitting.tuning import Case, fit_weights
from spacy_ssprpn.adut.profile import BOUNDARY, Profile
from spacy_ssprpn.adut.transformations import find_transformation
from spacy_ssprpn.adut.transformations.rules import ANY
from spacy_ssprpn.errors import ModelError
from spacy_ssprpn.experiments.adut.ablation import Ablation, ablate, read_ablations, write_ablations
from spacy_ssprpn.experiments.adut.bootstrap import paired_gain
from spacy_ssprpn.experiments.adut.report import write_report
from spacy_ssprpn.lexicon.lookups import bundled_lexicon
from spacy_ssprpn.scoring.counts import Counts
from spacy_ssprpn.structures.frames import Argument, Frame, ScoredFrame
from spacy_ssprpn.structures.sentences import Sentence

ENTITLED = "(S (NP (NNP {})) (VP (VBD was) (VP (VBN entitled) ({} (NP (DT a) (NN lot))))) (. .))"


class SubjectsAreAgents:
    def label(self, queries):
        return [[ScoredFrame(at, "x.01", {(0, at): {"ARG0": 0.9}})] for _, (at,) in queries]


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
    def says(name, label):
        return Vote(name, (), {(0, 1): {label: 0.9}}, frozenset({0, 1}))

    original = ScoredFrame(1, "x.01", {(0, 1): {"ARG0": 0.5, "ARG1": 0.5}})
    poll = Poll(original, [says("good", "ARG0"), says("bad", "ARG1")])
    case = Case(0, 0, (), poll, Frame(1, "x.01", (Argument(0, 1, "ARG0"),)), 0.5)
    weights = fit_weights([case] * 50, ["good", "bad", "silent"])
    assert weights["good"] > 2 and weights["bad"] < 0.5 and weights["silent"] == 1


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


@pytest.mark.parametrize("budget, chosen", [(2.0, ["predicate"]), (0.5, [])])
def test_tuning_keeps_what_pays_within_the_budget(misread, profile, budget, chosen):
    base, sample = misread
    names = ["phrases", "predicate"]
    tuning = tune_profile(base, bundled_lexicon(), profile, [sample], names, budget).table("tuning")
    assert tuning["transformations"] == chosen and set(tuning["weights"]) == set(names)


def test_ablation_and_report(misread, profile, tmp_path):
    base, sample = misread
    rows = {row.setting: row for row in ablate(base, bundled_lexicon(), profile, sample)}
    assert (rows["none"].counts.f1, rows["split"].gain, rows["split"].variants) == (0, (0, 0, 0), 0)
    assert (rows["predicate"].gain, rows["predicate"].variants) == ((100, 100, 100), 1)
    assert rows["predicate"].by_frequency["< 7"] == Counts(3, 3, 3)
    ablations = [Ablation("scripted", "toy", 3, [], list(rows.values()))]
    write_ablations(tmp_path / "a.json", ablations)
    assert read_ablations(tmp_path / "a.json") == ablations
    pytest.importorskip("matplotlib")
    write_report(tmp_path / "a.md", ablations)
    assert "| predicate | 100.00 | 100.00 | 100.00 | +100.00 |" in (tmp_path / "a.md").read_text()
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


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
