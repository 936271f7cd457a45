"""Files that earlier releases wrote. Add one for each new format; never rewrite an old one."""

from pathlib import Path

import spacy
from spacy.tokens import DocBin

from spacy_ssprpn import register_extensions
from spacy_ssprpn.annotations.plain_data import make_doc
from spacy_ssprpn.annotations.readers.convert import read_any
from spacy_ssprpn.annotations.sentences import TokenTable
from spacy_ssprpn.pipeline.models.storage import Folder
from spacy_ssprpn.pipeline.sentences.splitters import read_splitter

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
