import shutil

import pytest
import spacy
from spacy.tokens import Doc
from typer.testing import CliRunner

from scripts.commands.adut import app as scripts
from spacy_ssprpn.adut.bases import BioLabeller
from spacy_ssprpn.adut.engine import Adut
from spacy_ssprpn.adut.profile import Profile
from spacy_ssprpn.adut.transformations import BUILT_IN
from spacy_ssprpn.annotations.corpus import write_corpus
from spacy_ssprpn.cli.adut import app
from spacy_ssprpn.errors import InputError, ModelError, SettingError
from spacy_ssprpn.pipeline.models.bundled import ENGLISH

TEXTS = [
    "Scotty gazed at ugly gray slums.",
    '"We just sit quiet," he said; uh, the the teacher (a dolt) asked him to discuss it',
    "",
    " \n",
    "Oh well.\n\nThe old dog  slept.",
]
EVERYTHING = {"transformations": list(BUILT_IN), "min_doubt": 0.0}


class SecondWordActs:
    def predict_tokenized(self, words):
        return {"verbs": [{"tags": ["B-ARG0", "B-V", *["O"] * len(words)][: len(words)]}]}


spacy.registry.misc.register("tests.predictor", func=lambda: SecondWordActs())
spacy.registry.misc.register(
    "tests.black_box", func=lambda: BioLabeller(SecondWordActs().predict_tokenized)
)
BLACK_BOX = {"@misc": "spacy_ssprpn.BioLabeller.v1", "tagger": {"@misc": "tests.predictor"}}


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("adut_srl", config=config)
    return nlp


def roles(doc):
    return [str(frame) for frame in doc._.frames]


@pytest.fixture(scope="module")
def nlp():
    return pipeline(**EVERYTHING)


def test_the_defaults_need_no_other_component():
    doc = pipeline()(TEXTS[0])
    assert roles(doc) == ["gaze.01(ARG0='Scotty', ARG1='at ugly gray slums')"]


def test_no_transformation_is_the_base_alone():
    base = spacy.blank("en")
    base.add_pipe("role_labeller")
    plain = pipeline(transformations=[])
    assert [*map(roles, plain.pipe(TEXTS))] == [*map(roles, base.pipe(TEXTS))]


def test_neither_batching_nor_a_parser_in_the_pipeline_changes_the_frames(nlp):
    with_parser = pipeline(**EVERYTHING)
    with_parser.add_pipe("ss_prpn_parser", first=True)
    singly = [roles(nlp(text)) for text in TEXTS]
    assert singly == [*map(roles, nlp.pipe(TEXTS))] == [*map(roles, with_parser.pipe(TEXTS))]
    assert singly[2] == singly[3] == []


def test_given_predicates(nlp):
    component = nlp.get_pipe("adut_srl")
    doc = component.frames_for(nlp(TEXTS[4]), [6])
    assert [frame.predicate.text for frame in doc._.frames] == ["dog"]
    with pytest.raises(InputError, match="99"):
        component.frames_for(doc, [99])


def explained(frame):
    return [
        (start, end, label, pytest.approx(score, abs=0.005)) for start, end, label, score in frame
    ]


@pytest.mark.parametrize("config", [{}, EVERYTHING])
def test_explanations_arrive_at_the_frames_and_scores_of_the_doc(config):
    nlp = pipeline(**config)
    doc = nlp(TEXTS[1])
    explanations = nlp.get_pipe("adut_srl").explain_all(doc)
    # Calibration must have work to do, or leaving it out would go unseen.
    assert min(a.score for frame in doc._.frames for a in frame.arguments) < 0.8
    for frame in doc._.frames:
        explanation = explanations[frame.predicate.i]
        assert explanation == nlp.get_pipe("adut_srl").explain(frame)
        shown = [(a.span.start, a.span.end, a.label, a.score) for a in frame.arguments]
        assert list(explanation.after.arguments) == explained(shown)
        assert bool(explanation.attempts) == bool(config)


def test_the_bundled_defaults_need_no_tree_and_ask_the_base_once(monkeypatch):
    monkeypatch.setattr(Adut, "poll", None)
    assert roles(pipeline()(TEXTS[1])) == roles(pipeline(transformations=[])(TEXTS[1]))


def test_a_labeller_combined_with_itself_keeps_its_scores():
    one = {"@misc": "spacy_ssprpn.Labeller.v1"}
    twice = {"@misc": "spacy_ssprpn.CombinedLabeller.v1", "bases": {"a": one, "b": one}}
    alone, combined = (
        [(a.span.start, a.span.end, a.label, a.score) for f in doc._.frames for a in f.arguments]
        for doc in (pipeline(base=base)(TEXTS[1]) for base in (one, twice))
    )
    assert combined == explained(alone)


def test_a_saved_pipeline_owns_its_base_and_profile(tmp_path, profile):
    shutil.copytree(ENGLISH, tmp_path / "trained" / "role_labeller")
    tuning = {"transformations": ["split"], "weights": {}, "min_doubt": 0.0}
    profile.with_tables(tuning=tuning).to_folder(tmp_path / "trained" / "profile")
    config = {
        "base": {"@misc": "spacy_ssprpn.Labeller.v1", "path": str(tmp_path / "trained")},
        "profile": str(tmp_path / "trained" / "profile"),
    }
    original, saved = pipeline(**config), tmp_path / "saved"
    original.to_disk(saved)
    shutil.rmtree(tmp_path / "trained")
    assert len([*saved.rglob("*encoder.safetensors")]) == 1
    for loaded in spacy.load(saved), pipeline(**config).from_bytes(original.to_bytes()):
        assert [*loaded.get_pipe("adut_srl").engine.transformations] == ["split"]
        assert roles(loaded(TEXTS[1])) == roles(original(TEXTS[1]))

    overridden = spacy.load(saved, config={"components.adut_srl.profile": None})
    assert overridden.get_pipe("adut_srl").engine.profile.table("tuning") != tuning
    (saved / "adut_srl" / "base0.labeller.safetensors").write_bytes(b"junk")
    with pytest.raises(ModelError, match="saved.*labeller.safetensors is corrupt"):
        spacy.load(saved)


def test_bases_from_the_config():
    assert roles(pipeline(base=BLACK_BOX)("Dogs chase cats")) == ["chase.XX(ARG0='Dogs')"]
    bases = {"a": {"@misc": "spacy_ssprpn.Labeller.v1"}, "b": BLACK_BOX}
    both = {"@misc": "spacy_ssprpn.CombinedLabeller.v1", "bases": bases}
    doc = pipeline(base=both, transformations=[])(TEXTS[0])
    assert roles(doc) == ["gaze.01(ARG0='Scotty')"]


def cut_short(words):
    """Right, but for an object that stops at its adjective."""
    tags = {"Ann": "B-ARG0", "fed": "B-V", "the": "B-ARG1", "old": "I-ARG1"}
    return [[tags.get(word, "O") for word in words]]


def test_the_defaults_overturn_a_tag_also_once_saved(tmp_path):
    spacy.registry.misc.register("tests.cut_short", func=lambda: cut_short)
    base, text = BLACK_BOX | {"tagger": {"@misc": "tests.cut_short"}}, "Ann fed the old cat."
    alone = pipeline(base=base, transformations=[])
    assert roles(alone(text)) == ["feed.XX(ARG0='Ann', ARG1='the old')"]
    pipeline(base=base).to_disk(tmp_path)
    for nlp in pipeline(base=base), spacy.load(tmp_path):
        assert roles(nlp(text)) == ["feed.XX(ARG0='Ann', ARG1='the old cat')"]


def test_further_parsers_and_dependencies_get_a_vote():
    settings = {"transformations": ["phrases"], "min_doubt": 0.0, "weighted": False}
    nlp = pipeline(parsers=[str(ENGLISH)], dependencies=True, **settings)
    # This parse leaves the article out of the object, so it disagrees with both parsers.
    words, deps = ["Ann", "fed", "the", "cat"], ["nsubj", "ROOT", "dep", "dobj"]
    doc = nlp(Doc(nlp.vocab, words, heads=[1, 1, 1, 1], deps=deps))
    attempts = nlp.get_pipe("adut_srl").explain(doc._.frames[0]).attempts
    assert [attempt.weight for attempt in attempts] == pytest.approx([2 / 3, 1 / 3])


def test_bad_settings(tmp_path):
    with pytest.raises(SettingError, match="predicat'"):
        pipeline(transformations=["predicat"])
    with pytest.raises(SettingError, match="label"):
        pipeline(base="some/folder")
    with pytest.raises(ModelError, match="no trained labellers"):
        pipeline(base={"@misc": "spacy_ssprpn.Labeller.v1", "path": str(tmp_path)})("Dogs bark")


def test_the_fit_and_ablate_commands(tmp_path, toy_treebank):
    corpus, profile, results = (str(tmp_path / name) for name in ("a.spacy", "profile", "a.json"))
    write_corpus(corpus, [toy_treebank])
    for arguments in (
        ["fit", profile, "--train", corpus, "--dev", corpus],
        ["ablate", results, corpus, "--profile", profile],
    ):
        result = CliRunner().invoke(app, ["adut", *arguments], catch_exceptions=False)
        assert result.exit_code == 0
    assert Profile.from_folder(tmp_path / "profile").verb_count("feed") == 1
    assert "a, all together: F1" in result.output


def test_a_black_box_is_fitted_on_raw_text_and_a_teacher(tmp_path, monkeypatch, toy_treebank):
    monkeypatch.chdir(tmp_path)
    write_corpus("a.spacy", [toy_treebank])
    lines = ["Dogs chase small cats.", "Ann fed the old cat.", "We sold our house.", "I like you."]
    (tmp_path / "text.txt").write_text("\r\n\r\n".join(lines * 3), encoding="utf-8-sig")
    for command in (
        "fit profile --base tests.black_box --text text.txt --any-tagger",
        "train-tagger tagger.safetensors --train a.spacy --epochs 1",
        "--tagger tagger.safetensors ablate a.json a.spacy --base tagger --profile profile --quick",
        "ablate b.json a.spacy --tags-only --quick",
    ):
        result = CliRunner().invoke(scripts, f"adut {command}", catch_exceptions=False)
        assert result.exit_code == 0
    profile = Profile.from_folder(tmp_path / "profile")
    assert (profile.verb_count("chase"), profile.word_count("dogs")) == (3, 3)
    assert profile.table("tuning")["pooling"]["corrector"]
    assert profile.table("tuning")["pooling"]["trust_line"]


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        ("fit profile --train a.spacy --dev a.spacy", "--overwrite"),
        ("fit a.spacy --train a.spacy --dev a.spacy --overwrite", "name a folder"),
        ("fit new", "nothing to fit"),
        ("fit new --text a.json", "teach itself"),
        ("fit new --dev a.spacy --any-tagger", "only tags"),
        ("fit new --dev a.spacy --teacher german", "--text"),
        ("fit profile --labels profile", "--overwrite"),
        ("train-tagger a.json --train a.spacy --overwrite", "safetensors"),
        ("lexicon profile", "--overwrite"),
        ("ablate a.json a.spacy", "--overwrite"),
        ("ablate a.spacy a.spacy --overwrite", "an input"),
        ("ablate new.csv a.spacy", "cannot be a .csv"),
        ("measure-respell a.spacy --noise loud", "no noise"),
        ("report a.json a.json --overwrite", "an input"),
        ("report a.md a.json", "a.png.*--overwrite"),
        ("fit new --base german --dev a.spacy", "not English.*--parser"),
    ],
)
def test_a_command_refuses_before_it_does_harm(tmp_path, monkeypatch, command, problem):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "profile").mkdir()
    spacy.blank("de").to_disk("german")
    names = ["a.spacy", "a.json", "a.png", "profile/rules.json.gz", "profile/clusters.json.gz"]
    for name in names:
        (tmp_path / name).write_text("mine")
    with pytest.raises(SettingError, match=problem):
        CliRunner().invoke(scripts, f"adut {command}", catch_exceptions=False)
    assert {(tmp_path / name).read_text() for name in names} == {"mine"}
