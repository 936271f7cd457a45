"""Docs that earlier releases saved. Add a sample for each new format; never rewrite an old one."""

from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_ssprpn import AnnotationError, read_sentences, register_extensions
from spacy_ssprpn.annotations.sentences import marked_sentences

HERE = Path(__file__).parent
VOCAB = spacy.blank("en").vocab


def load(name):
    register_extensions()
    return list(DocBin().from_disk(HERE / name).get_docs(VOCAB))


def events(doc):
    return [(str(event), event.factual) for event in doc._.events]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_doc_keeps_its_analyses_through_merges_and_saving(version):
    (doc,) = load(f"docs-{version}.spacy")
    assert str(doc._.frames[0]) == "want.01(ARG0='They', ARG1='to give it up')"
    before = events(doc)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[3:])
    assert events(Doc(VOCAB).from_bytes(doc.to_bytes())) == before
    assert doc._.trees[0].leaves() == ["They", "want", "to", "give it up"]


def test_a_doc_of_format_3_whose_words_are_not_its_tokens():
    (doc,) = load("docs-3-words.spacy")
    assert [token.text for token in doc] == ["Nto one horse", "won"]
    assert doc._.trees[0].leaves() == ["Nto one horse", "won"]
    assert marked_sentences(doc[:])[0].intended == ("Not", "one", "horse", "won")
    (frame,) = read_sentences(doc)[0].frames
    assert (frame.factuality, frame.names) == (0.125, (("ARG0", "victor"),))


def test_docs_of_format_2_that_were_merged_or_cut():
    """Merged after both components; merged between them; and an excerpt that holds a secret."""
    after, between, excerpt = load("docs-2-changed.spacy")
    for doc in after, between:
        assert doc._.trees[0].leaves() == ["No horse", "won", "."]
        assert doc._.frames[0].arguments[0].span.text == "No horse"
    assert not after._.events[0].factual
    assert b"Secret" in excerpt.to_bytes()
    assert [tree.leaves() for tree in excerpt._.trees] == [["Dogs", "bark", "."]]
    assert b"Secret" not in excerpt.to_bytes()


def test_an_excerpt_of_an_old_doc_holds_only_its_own_record():
    joined = Doc.from_docs([*load("docs-2.spacy"), *load("docs-2-changed.spacy")])
    excerpt = next(joined.sents).as_doc(copy_user_data=True)
    assert len(excerpt.user_data) == 1 and b"horse" not in excerpt.to_bytes()
    assert read_sentences(excerpt) == read_sentences(joined)[:1]


def test_referents_are_read_back_and_an_older_doc_has_none():
    (doc,), (older,) = load("docs-3-referents.spacy"), load("docs-2.spacy")
    assert {word.text: word._.referent.text for word in doc if word._.referent} == {
        "She": "Ann",
        "her": "Ann",
    }
    assert not any(word._.referent for word in older)


def test_a_doc_of_format_1_that_lost_its_analyses_still_says_so():
    (doc,) = load("docs-1.spacy")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[3:])
    with pytest.raises(AnnotationError, match="has lost its tree"):
        read_sentences(doc)
