import pytest
import spacy
from spacy.tokens import Doc

from spacy_ssprpn.annotations.plain_data import read_sentences
from spacy_ssprpn.errors import InputError, ModelError, SettingError
from spacy_ssprpn.pipeline.components.examples import make_example
from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Bracket, Tree

TEXT = "Scotty gazed at ugly gray slums. The sky was blue."
SCRATCH = {"encoder": {"@architectures": "spacy_ssprpn.LstmEncoder.v1", "width": 16}}


def pipeline(*names, **config):
    nlp = spacy.blank("en")
    for name in names:
        nlp.add_pipe(name, config=config)
    return nlp


@pytest.fixture(scope="module", params=["role_labeller", "adut_srl"])
def nlp(request):
    return pipeline("ss_prpn_parser", request.param)


def test_the_main_job(nlp):
    doc = nlp(TEXT)
    assert [(span.label_, span.text) for span in doc._.constituents[:5]] == [
        ("S", "Scotty gazed at ugly gray slums."),
        ("NP", "Scotty"),
        ("VP", "gazed at ugly gray slums"),
        ("PP", "at ugly gray slums"),
        ("NP", "ugly gray slums"),
    ]
    assert doc._.trees[1].pos()[:3] == [("The", "DT"), ("sky", "NN"), ("was", "VBD")]
    gaze, was = doc._.frames[:2]
    assert (gaze.roleset, was.roleset) == ("gaze.01", "be.01")
    assert [(a.label, a.span.text) for a in gaze.arguments] == [
        ("ARG0", "Scotty"),
        ("ARG1", "at ugly gray slums"),
    ]


def test_given_tokens_sentences_and_tags_are_kept(nlp):
    words = ["New York", "sleeps", ".", "We", "do", "not"]
    starts = [True, False, False, False, True, False]
    doc = nlp(Doc(nlp.vocab, words=words, sent_starts=starts, tags=["MINE"] * 6))
    assert [len(tree.leaves()) for tree in doc._.trees] == [4, 2]
    assert {token.tag_ for token in doc} == {"MINE"}


def test_saved_pipelines_give_the_same_output(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    from_bytes = pipeline(*nlp.pipe_names).from_bytes(nlp.to_bytes())
    for loaded in (spacy.load(tmp_path), from_bytes):
        assert read_sentences(loaded(TEXT)) == read_sentences(nlp(TEXT))


def test_weights_load_on_first_use_and_survive_initialize():
    nlp = pipeline("ss_prpn_parser")
    assert nlp.get_pipe("ss_prpn_parser").model.value is None
    before = nlp(TEXT)._.trees
    nlp.initialize()
    assert nlp(TEXT)._.trees == before


def test_fine_tuning_leaves_other_pipelines_alone(nlp, toy_treebank):
    before = read_sentences(nlp(TEXT))
    tuned = pipeline("ss_prpn_parser", "role_labeller")
    examples = [make_example(tuned, sentence) for sentence in toy_treebank]
    optimiser = tuned.resume_training()
    optimiser.learn_rate = 1e-3
    tuned.update(examples, sgd=optimiser)
    assert read_sentences(tuned(TEXT)) != before
    assert read_sentences(nlp(TEXT)) == before


@pytest.mark.parametrize("name", ["ss_prpn_parser", "role_labeller"])
def test_a_new_model_says_that_it_needs_training_and_data(name):
    nlp = pipeline(name, **SCRATCH)
    with pytest.raises(ModelError, match="no weights yet"):
        nlp(TEXT)
    with pytest.raises(InputError, match="training data has no"):
        nlp.initialize()


@pytest.mark.parametrize("name", ["ss_prpn_parser", "role_labeller", "adut_srl"])
def test_the_english_weights_refuse_another_language(name):
    nlp = spacy.blank("de")
    with pytest.raises(ModelError, match="is English"):
        nlp.add_pipe(name, config={"weights": "large"})
        nlp("Der Hund schläft.")


def test_an_unknown_decoder_is_refused_at_once():
    with pytest.raises(SettingError, match="decoder must be"):
        pipeline("ss_prpn_parser", decoder="beam")


def test_an_update_for_another_component_changes_nothing():
    nlp = pipeline("ss_prpn_parser", "role_labeller")
    before = nlp.to_bytes(exclude=["vocab"])
    nlp.update([make_example(nlp, Sentence(("No", "gold")))], sgd=nlp.create_optimizer())
    assert nlp.to_bytes(exclude=["vocab"]) == before


def test_an_update_learns_new_labels_tags_and_rolesets(toy_treebank):
    nlp = pipeline("ss_prpn_parser", "role_labeller", **SCRATCH)
    optimiser = nlp.initialize(lambda: [make_example(nlp, each) for each in toy_treebank])
    optimiser.learn_rate = 0.01
    tree = Tree(("NAME", "VERB"), (Bracket(0, 2, "SATZ"),), (("HLN",),))
    gold = Sentence(("Ann", "fed"), tree, (Frame(1, "feed.77", (Argument(0, 1, "ARG5"),)),))
    for _ in range(40):
        nlp.update([make_example(nlp, gold)], sgd=optimiser)
    (found,) = read_sentences(nlp("Ann fed"))
    assert found.tree == tree
    assert [(f.roleset, f.arguments[0].label) for f in found.frames] == [("feed.77", "ARG5")]
