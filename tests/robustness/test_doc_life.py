"""A Doc after the pipeline has run: saved, cut, joined, changed and run again."""

import pytest
from spacy.pipeline import merge_entities
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from spacy_ssprpn.annotations.plain_data import as_data, read_sentences
from spacy_ssprpn.annotations.sentences import marked_sentences
from spacy_ssprpn.errors import AnnotationError
from spacy_ssprpn.output.tables import EVENTS, TRIPLES


@pytest.fixture(scope="module")
def docs(nlp, texts):
    return list(nlp.pipe(texts))


def test_results_survive_saving(docs):
    expected = [read_sentences(doc) for doc in docs]
    assert [read_sentences(Doc(Vocab()).from_bytes(doc.to_bytes())) for doc in docs] == expected
    saved = DocBin(store_user_data=True, docs=docs).to_bytes()
    loaded = DocBin(store_user_data=True).from_bytes(saved).get_docs(Vocab())
    assert [read_sentences(doc) for doc in loaded] == expected


def test_a_docbin_without_user_data_says_what_was_lost(nlp, docs):
    (doc,) = DocBin(docs=docs[:1]).get_docs(nlp.vocab)
    with pytest.raises(AnnotationError, match="store_user_data"):
        _ = doc._.frames


def test_results_survive_joining_and_cutting(docs, check):
    joined = Doc.from_docs(docs)
    expected = [sentence for doc in docs for sentence in read_sentences(doc)]
    assert read_sentences(joined) == expected
    check(joined)
    parts = [sentence.as_doc(copy_user_data=True) for sentence in joined.sents]
    assert [sentence for part in parts for sentence in read_sentences(part)] == expected


def test_after_splitting_a_token_a_second_run_repairs_the_doc(nlp, check):
    doc = nlp("NewYork never sleeps. We do.")
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[0], ["New", "York"], heads=[(doc[0], 0), (doc[0], 0)])
    with pytest.raises(AnnotationError, match="changed"):
        _ = doc._.constituents
    check(nlp(doc))
    assert [tree.leaves()[1] for tree in doc._.trees] == ["York", "do"]


@pytest.mark.parametrize("words", [None, ["No", "horse", "won", "5", "%", "."]])
def test_merges_before_the_components_do_not_change_the_analysis(nlp, check, words):
    plain, doc = (
        Doc(nlp.vocab, words) if words else nlp.make_doc("No horse won 5%.") for _ in "12"
    )
    for each in plain, doc:
        each.ents = [Span(each, 0, 2, "ANIMAL"), Span(each, 3, 5, "PERCENT")]
    check(nlp(merge_entities(doc)))
    assert doc._.trees[0].leaves() == [token.text for token in doc] and len(doc) == 4
    assert as_data(marked_sentences(doc[:])) == read_sentences(nlp(plain))


def test_a_second_run_adds_nothing(nlp, texts, analysis):
    doc = nlp(texts[2])
    first, records = analysis(doc), len(doc.user_data)
    assert (analysis(nlp(doc)), len(doc.user_data)) == (first, records)


def test_other_annotations_stay_as_they_are(nlp, check):
    doc = Doc(
        nlp.vocab,
        words=["Ann", "left", ".", "Bob", "too", "Yes"],
        tags=["odd"] * 6,
        heads=[1, 1, 1, 1, 3, 5],
        deps=["a", "ROOT", "b", "c", "d", "ROOT"],
        ents=["B-PERSON", "O", "O", "B-PERSON", "O", "O"],
    )
    before = doc.to_json()
    check(nlp(doc))
    assert doc.to_json() == before
    assert len(doc._.trees) == 2


def test_results_can_be_read_inside_and_after_a_memory_zone(nlp, texts, analysis):
    with nlp.memory_zone():
        inside = analysis(nlp(texts[0]))
    assert analysis(nlp(texts[0])) == inside


def test_no_merge_changes_the_text_in_a_table(nlp):
    def cells(doc):
        events = [[cell(each) for cell in EVENTS.columns.values()] for each in doc._.events]
        return events, [(each.to_dict(), TRIPLES.columns["source"](each)) for each in doc._.triples]

    doc = nlp("Today Ann said that Acme will buy the mill if prices fall.")
    before = cells(doc)
    assert {(each.source_text, each.condition_text) for each in doc._.events} >= {
        ("Ann", "if prices fall")
    }
    with doc.retokenize() as retokenizer:
        for start, end in (0, 2), (2, 4), (8, 10), (10, 12):
            retokenizer.merge(doc[start:end])
    assert cells(doc) == before
