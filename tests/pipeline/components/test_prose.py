"""What the bundled weights must get right on raw text, with spaCy's own tokeniser."""

import pytest
import spacy

from spacy_ssprpn import Argument, Bracket, Frame, Sentence, Tree, read_sentences, write_corpus
from spacy_ssprpn.training.finetuning import run as fine_tuning


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("ss_prpn_parser")
    nlp.add_pipe("adut_srl")
    return nlp


@pytest.mark.parametrize(
    "text, frame",
    [
        (
            "You may not sublicense the Program.",
            "sublicense.01(ARG0='You', ARGM-MOD='may', ARGM-NEG='not', ARG1='the Program')",
        ),
        ("How was the concert?", "be.01(ARG2='How', ARG1='the concert')"),
        (
            "The Dept. of Energy approved the plan.",
            "approve.01(ARG0='The Dept. of Energy', ARG1='the plan')",
        ),
        ("Voters re-elected the sheriff.", "reelect.01(ARG0='Voters', ARG1='the sheriff')"),
        ("Court Blocks Merger", "block.01(ARG0='Court', ARG1='Merger')"),
    ],
)
def test_the_only_frame_with_arguments(nlp, text, frame):
    assert [str(each) for each in nlp(text)._.frames if each.arguments] == [frame]


def test_every_verb_of_a_list_has_the_object(nlp):
    frames = nlp("We wash, dry, fold, press and deliver your shirts.")._.frames
    objects = [a.span.text for frame in frames for a in frame.arguments if a.label == "ARG1"]
    assert objects == ["your shirts"] * 5


def test_another_language_gets_a_flat_tree_and_no_frames(nlp):
    doc = nlp("Wir fahren morgen mit dem Zug nach Hause.")
    assert [span.label_ for span in doc._.constituents] == ["X"] and not doc._.frames


def test_function_tags_and_probabilities(nlp):
    phrases = nlp("The train left at noon.")._.constituents
    tagged = {span.text: span._.functions for span in phrases if span._.functions}
    assert tagged == {"The train": ("SBJ",), "at noon": ("TMP",)}
    assert all(0.5 < span._.probability <= 1 for span in phrases)


def test_fine_tuning_teaches_a_new_tag_and_sense_and_keeps_the_rest(nlp, tmp_path, monkeypatch):
    monkeypatch.setattr(fine_tuning, "MIN_EPOCH_SENTENCES", 30)
    brackets = tuple(map(Bracket._make, [(0, 5, "S"), (0, 1, "NP"), (1, 4, "VP"), (2, 4, "NP")]))
    gold = Sentence(
        ("We", "ran", "the", "gel", "."),
        Tree(("PRP", "VBD", "DT", "LAB", "."), brackets),
        (Frame(1, "run.77", (Argument(0, 1, "ARG0"), Argument(2, 4, "ARG1"))),),
    )
    write_corpus(tmp_path / "corrected.spacy", [[gold]])
    fine_tuning.fine_tune(tmp_path / "corrected.spacy", tmp_path / "tuned", print)
    tuned = spacy.load(tmp_path / "tuned")
    (found,) = read_sentences(tuned("We ran the gel."))
    assert (found.tree.tags, found.frames[0].roleset) == (gold.tree.tags, "run.77")

    other = "The boy ran home after school."
    assert str(tuned(other)._.frames[0]) == str(nlp(other)._.frames[0])
    adut = tuned.get_pipe("adut_srl")
    models = [tuned.get_pipe("ss_prpn_parser").network, adut._parsers[0].get(), adut.base.get()]
    assert tuned.pipe_names == [*nlp.pipe_names, "pronoun_resolver"]
    assert len({model.encoder for model in models}) == 1 and models[0].encoder.frozen
