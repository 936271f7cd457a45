import pytest
import spacy

from spacy_ssprpn.annotations.plain_data import write_tree
from spacy_ssprpn.compat.benepar import NonConstituentException, register_benepar_extensions
from spacy_ssprpn.pipeline.sentences.finding import find_sentences
from spacy_ssprpn.structures.trees import Bracket, Tree


@pytest.fixture(scope="module")
def doc():
    register_benepar_extensions()
    register_benepar_extensions()
    doc = spacy.blank("en")("Feed the\ncat(s)x\n\nDogs bark.")
    first, second = find_sentences(doc)
    chain = (Bracket(0, 3, "S"), Bracket(0, 3, "VP"), Bracket(1, 3, "NP"))
    write_tree(first, Tree(("VB", "DT", "NN"), chain))
    phrases = (Bracket(0, 3, "S"), Bracket(0, 1, "NP"), Bracket(1, 2, "VP"))
    write_tree(second, Tree(("NNS", "VBP", "."), phrases))
    return doc


def texts(spans):
    return [" ".join(span.text.split()) for span in spans]


def test_labels_are_unary_chains_and_never_tags(doc):
    first, second = doc.sents
    assert first._.labels == ("S", "VP")
    assert [token._.labels for token in second] == [("NP",), ("VP",), ()]


def test_parse_strings(doc):
    first, second = doc.sents
    assert first._.parse_string == "(S (VP (VB Feed) (NP (DT the) (NN cat-LRB-s-RRB-x))))"
    assert second[0]._.parse_string == "(NP (NNS Dogs))"
    assert second[2]._.parse_string == "(. .)"


def test_constituents_hold_the_span_itself_and_every_word_once(doc):
    first, second = doc.sents
    assert texts(first._.constituents)[1:] == ["Feed", "the cat(s)x", "the", "cat(s)x"]
    assert next(first._.constituents) == first
    assert texts(second._.constituents) == ["Dogs bark.", "Dogs", "bark", "."]


def test_children_and_parents_agree(doc):
    assert texts(next(doc.sents)._.children) == ["Feed", "the cat(s)x"]
    assert list(doc[:1]._.children) == []
    for sentence in doc.sents:
        assert sentence._.parent is None
        for span in sentence._.constituents:
            assert all(child._.parent == span for child in span._.children)


def test_white_space_has_a_parent_and_nothing_else(doc):
    assert (doc[2]._.labels, doc[2]._.parse_string) == ((), "")
    assert doc[2]._.parent == doc[1:4]


@pytest.mark.parametrize("part", [slice(0, 2), slice(3, 6)])
def test_other_spans_raise(doc, part):
    children = doc[part]._.children
    with pytest.raises(NonConstituentException):
        next(children)
    with pytest.raises(NonConstituentException):
        _ = doc[part]._.labels
