import pickle

import pytest
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_ssprpn.annotations import plain_data
from spacy_ssprpn.annotations.corpus import read_corpus, write_corpus
from spacy_ssprpn.annotations.extensions import register_extensions
from spacy_ssprpn.errors import AnnotationError, InputError, SettingError
from spacy_ssprpn.pipeline.sentences.finding import find_sentences
from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Tree


def subjects(doc):
    return [(frame.arguments[0].span.text, frame.predicate.text) for frame in doc._.frames]


def test_public_attributes_skip_white_space(doc):
    assert [(span.label_, span.text) for span in doc._.constituents[:3]] == [
        ("S", "The\ndog barked."),
        ("NP", "The\ndog"),
        ("VP", "barked"),
    ]
    assert str(doc._.trees[0]) == "(S (NP (DT The) (NN dog)) (VP (VB barked)) (. .))"
    assert subjects(doc) == [("The\ndog", "barked"), ("A cat", "slept")]
    argument = doc._.frames[0].arguments[0]
    assert (argument.label, argument.score) == ("ARG0", 0.75)


def test_spans_see_their_own_part(doc):
    first, second = doc.sents
    assert [first._.tree, second._.tree] == doc._.trees
    assert [frame.predicate.text for frame in second._.frames] == ["slept"]
    assert [span.text for span in second[:3]._.phrases] == ["A cat", "slept"]
    assert str(second[:2]._.tree) == "(NP (DT A) (NN cat))"
    assert second[:2]._.frames == []
    assert second[1:3]._.tree is None
    assert doc[:]._.tree is None


def test_one_sentence_of_a_long_doc_is_read_alone(annotate):
    doc = annotate("A dog ran. " * 50 + "The cat sat. A cow ate.")
    assert doc[201:202]._.phrases == [] and subjects(doc[200:204]) == [("The cat", "sat")]


@pytest.mark.parametrize("text", ["", " ", "\n\n\t\u00a0"])
def test_a_doc_without_words_has_empty_results(blank, text):
    doc = blank(text)
    assert (doc._.trees, doc._.constituents, doc._.frames) == ([], [], [])


@pytest.mark.parametrize(
    "copy",
    [
        Doc.copy,
        lambda doc: Doc(Vocab()).from_bytes(doc.to_bytes()),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: doc[:].as_doc(copy_user_data=True),
        lambda doc: Doc.from_docs([s.as_doc(copy_user_data=True) for s in doc.sents]),
        lambda doc: next(
            DocBin(store_user_data=True)
            .from_bytes(DocBin(store_user_data=True, docs=[doc]).to_bytes())
            .get_docs(Vocab())
        ),
    ],
)
def test_results_survive_copying(doc, copy):
    assert plain_data.read_sentences(copy(doc)) == plain_data.read_sentences(doc)
    assert subjects(copy(doc)) == subjects(doc)


def test_sentences_of_equal_length_can_be_cut_and_joined_in_any_order(annotate):
    doc = annotate("A dog ran. A cat sat. A cow ate. ")
    parts = [sentence.as_doc(copy_user_data=True) for sentence in doc.sents]
    joined = Doc.from_docs([parts[0], parts[2], parts[1]])
    assert [verb for _, verb in subjects(joined)] == ["ran", "ate", "sat"]


def test_an_excerpt_holds_only_its_own_record(annotate):
    doc = annotate("A dog ran. The Secret leaked. A cat sat.")
    doc.user_data["mine"] = 1
    first, _, last = (sentence.as_doc(copy_user_data=True) for sentence in doc.sents)
    assert first.user_data == annotate("A dog ran.").user_data | {"mine": 1}
    assert last.user_data == annotate("A cat sat.").user_data | {"mine": 1}
    assert len(doc.user_data) == 4


def test_an_excerpt_joins_a_doc_that_has_no_analyses(annotate, blank):
    excerpt = next(annotate("A dog ran. A cat sat.").sents).as_doc(copy_user_data=True)
    plain = plain_data.make_doc(blank.vocab, [Sentence(("Not", "parsed"))])
    first, second = plain_data.read_sentences(Doc.from_docs([excerpt, plain]))
    assert first.tree and second.tree is None


def test_a_record_cannot_be_read_without_its_sentence(annotate):
    """A program that never imports this package still copies every record into an excerpt."""
    stored = pickle.dumps(annotate("The Secret leaked.").user_data)
    assert not any(clue in stored for clue in (b"Secret", b"do.01", b"ARG0"))


@pytest.mark.parametrize("part", [slice(1, 5), slice(3, 6), slice(4, 9)])
def test_part_of_a_sentence_is_an_error(doc, part):
    with pytest.raises(AnnotationError, match="tokens or boundaries changed"):
        _ = doc[part].as_doc(copy_user_data=True)._.trees


def split(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[-2], ["sl", "ept"], heads=[(doc[-2], 0), (doc[-2], 0)])


def add_boundary(doc):
    doc[-2].is_sent_start = True


def remove_boundary(doc):
    doc[-4].is_sent_start = False


@pytest.mark.parametrize("change", [split, add_boundary, remove_boundary])
@pytest.mark.parametrize("name", ["trees", "constituents", "frames"])
def test_a_changed_sentence_is_an_error(doc, change, name):
    change(doc)
    with pytest.raises(AnnotationError, match="tokens or boundaries changed"):
        doc._.get(name)
    with pytest.raises(AnnotationError, match="tokens or boundaries changed"):
        plain_data.read_sentences(doc)


def test_merging_elsewhere_leaves_a_sentence_right(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:4])
    assert doc[-4:]._.frames[0].arguments[0].span.text == "A cat"


def test_a_missing_layer_names_its_component(blank):
    with pytest.raises(AnnotationError, match="ss_prpn_parser"):
        _ = blank("Dogs bark.")._.trees
    with pytest.raises(AnnotationError, match="adut_srl"):
        _ = blank("Dogs bark.")._.frames


def test_writing_again_replaces(doc):
    plain_data.write_frames(find_sentences(doc)[0], [])
    assert subjects(doc) == [("A cat", "slept")]


def test_a_newer_format_is_refused(doc):
    for record in doc.user_data.values():
        record["version"] += 1
    with pytest.raises(AnnotationError, match="Upgrade"):
        _ = doc._.frames


def test_assignment_is_refused(doc):
    with pytest.raises(AnnotationError, match="read-only"):
        doc._.frames = []


def test_an_attribute_of_other_code_is_not_replaced(blank):
    Doc.set_extension("frames", default="theirs", force=True)
    try:
        with pytest.raises(SettingError, match="already registered"):
            register_extensions()
        assert blank("")._.frames == "theirs"
    finally:
        Doc.remove_extension("frames")
        register_extensions()


def test_corpus_round_trip(tmp_path):
    frame = Frame(1, "give.01", (Argument(0, 1, "ARG0"),), particles=(2,))
    documents = [
        [Sentence(("We", "gave", "up"), Tree.unlabelled(3, [(1, 3)]), (frame,), False)],
        [],
        [Sentence(("No", ".", "Yes"), frames=()), Sentence(("Oh",))],
    ]
    write_corpus(tmp_path / "a.spacy", documents)
    assert list(read_corpus(tmp_path / "a.spacy")) == documents[0] + documents[2]


@pytest.mark.parametrize("content", [None, b"", b"(S (NN text))"])
def test_a_bad_corpus_is_named(tmp_path, content):
    path = tmp_path / "bad.spacy"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match="bad.spacy"):
        list(read_corpus(path))
