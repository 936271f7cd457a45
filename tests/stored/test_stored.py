"""Files that earlier releases wrote. Add one for each new format; never rewrite an old one."""

from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_ssprpn import register_extensions
from spacy_ssprpn.adut.bases import BioLabeller
from spacy_ssprpn.adut.engine import Adut
from spacy_ssprpn.adut.profile import Profile
from spacy_ssprpn.annotations.readers.convert import read_any
from spacy_ssprpn.annotations.segmentation import TokenTable
from spacy_ssprpn.annotations.store import make_doc
from spacy_ssprpn.pipeline.models.storage import Folder
from spacy_ssprpn.pipeline.sentences.splitters import read_splitter
from spacy_ssprpn.structures.frames import Query
from spacy_ssprpn.structures.lexicon.lookups import bundled_lexicon
from spacy_ssprpn.structures.trees import Bracket, Tree

HERE = Path(__file__).parent


def check(doc):
    assert doc._.trees[0].pformat(margin=200) == (
        "(S (NP (PRP They)) (VP (VBP want) (S (VP (TO to) "
        "(VP (VB give) (NP (PRP it)) (PRT (RP up)))))))"
    )
    assert [(f.roleset, [(a.label, a.span.text) for a in f.arguments]) for f in doc._.frames] == [
        ("want.01", [("ARG0", "They"), ("ARG1", "to give it up")]),
        ("give_up.07", [("ARG0", "They"), ("ARG1", "it")]),
    ]


def test_marked_sentences_of_format_1():
    register_extensions()
    check(make_doc(spacy.blank("xx").vocab, read_any(HERE / "corrections-1.marked")))


def test_a_pipeline_of_format_1():
    check(spacy.load(HERE / "pipeline-1")("They want to give it up"))


def test_docs_of_format_1():
    register_extensions()
    (doc,) = DocBin().from_disk(HERE / "docs-1.spacy").get_docs(spacy.blank("xx").vocab)
    check(doc)


def test_adut_of_format_1_keeps_its_own_parts_also_when_saved_again(tmp_path):
    """It is German, and its lexicon gives "give" no ARG0."""
    spacy.load(HERE / "pipeline-adut-1").to_disk(tmp_path)
    for nlp in map(spacy.load, (HERE / "pipeline-adut-1", tmp_path)):
        frames = nlp("They want to give it up")._.frames
        assert list(map(str, frames)) == [
            "want.01(ARG0='They', ARG1='to give it up')",
            "give_up.07(ARG0='They', ARG1='it')",
        ]
        assert "ARG0" not in nlp.get_pipe("adut_srl").engine.lexicon.core_roles("give_up.07")
        attempts = nlp.get_pipe("adut_srl").explain(frames[0]).attempts
        assert [(a.transformation, a.weight) for a in attempts] == [("phrases", 0.5)]


def test_a_boundary_model_of_format_1():
    """Its weights were set to start a sentence at a "then" that opens a line."""
    splitter = read_splitter(Folder(HERE / "boundaries-1"), "boundaries-1")
    doc = spacy.blank("en")("Go. Stay then\nrest\nthen go")
    assert splitter.starts([TokenTable.of(doc)]) == [[7]]


def test_a_pipeline_and_docs_of_format_2():
    """They add function tags and probabilities, and a calibration that makes every score 0.5."""
    nlp = spacy.load(HERE / "pipeline-2")
    (stored,) = DocBin().from_disk(HERE / "docs-2.spacy").get_docs(nlp.vocab)
    for doc in (nlp("They want to give it up"), stored):
        check(doc)
        subject = doc._.constituents[1]
        assert subject._.functions == ("SBJ",) and subject._.probability > 0.5
        assert {argument.score for argument in doc._.frames[0].arguments} == {0.5}


@pytest.mark.parametrize(
    ("folder", "more", "scores"),
    [
        ("profile-2", {}, (0.9144, 0.938)),
        ("profile-2", {"trust": 2.0}, (0.9909, 0.7899)),
        ("profile-3", {}, (0.9881, 0.8605)),
    ],
)
def test_a_profile_of_format_2_or_3(folder, more, scores):
    """Its gate, corrector and trust must be given the signs that they learnt from."""
    profile = Profile.from_folder(HERE / folder)
    if more:  # as in a pipeline saved with the bundled profile for tags
        tuning = profile.table("tuning")
        profile = profile.with_tables(tuning=tuning | {"pooling": tuning["pooling"] | more})
    words = ("Ann", "fed", "the", "old", "cat", ".")
    phrases = (0, 6, "S"), (0, 1, "NP"), (1, 5, "VP"), (2, 5, "NP")
    tree = Tree(("NNP", "VBD", "DT", "JJ", "NN", "."), tuple(map(Bracket._make, phrases)))
    base = BioLabeller(
        lambda words: [["B-ARG0", "B-V", "B-ARG1", "I-ARG1", "O", "O"][: len(words)]]
    )
    adut = Adut(base, bundled_lexicon(), profile, filtered=False)
    (polls,) = adut.poll([Query(words)], lambda indices: [[tree]])
    assert polls[0].tried == ["phrases", "skeleton"]
    assert adut.decide(polls)[0].arguments == ((0, 1, "ARG0", scores[0]), (2, 5, "ARG1", scores[1]))
