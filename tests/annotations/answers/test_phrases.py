import itertools
import pickle
from dataclasses import replace

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span

from spacy_ssprpn import register_extensions
from spacy_ssprpn.annotations.plain_data import make_doc, read_sentences, write_tree
from spacy_ssprpn.annotations.sentences import marked_sentences
from spacy_ssprpn.errors import AnnotationError, SettingError

LONG = """(S (SBAR-TMP When/WRB (S (NP-SBJ the/DT storm/NN) (VP ended/VBD))) ,/,
    (NP-SBJ (NP the/DT crew/NN) (PP of/IN (NP the/DT old/JJ ship/NN)))
    (VP did/VBD n't/RB (VP want/VB (S (VP to/TO
    (VP sail/VB (PP into/IN (NP the/DT bay/NN))))))) ./.)"""


@pytest.mark.parametrize(
    ("tree", "head"),
    [
        ("(PP of/IN (NP the/DT old/JJ ship/NN))", "ship"),
        ("(PP out/IN (PP of/IN (NP town/NN)))", "town"),
        ("(NP (NP the/DT owner/NN) (PP of/IN (NP it/PRP)))", "owner"),
        ("(NP (NP Ann/NNP 's/POS) red/JJ car/NN)", "car"),
        ("(NP cats/NNS and/CC dogs/NNS)", "cats"),
        ("(NP Mr./NNP Olaf/NNP Lindqvist/NNP)", "Olaf"),
        ("(NP the/DT Supreme/NNP Court/NNP)", "Court"),
        ("(NP (QP $/$ 4/CD million/CD))", "$"),
        ("(NP May/NNP 3/CD)", "3"),
        ("(SBAR that/IN (S (NP it/PRP) (VP will/MD (VP have/VB (VP rained/VBN)))))", "rained"),
        ("(S (NP It/PRP) (VP is/VBZ (ADJP very/RB cold/JJ)))", "cold"),
        ("(S (NP There/EX) (VP is/VBZ (NP ice/NN)))", "is"),
    ],
)
def test_content_heads(build, tree, head):
    assert build(tree)[:]._.head.text == head


def test_any_words_of_one_sentence_have_a_head_among_them(build):
    doc = build(LONG)
    for start in range(len(doc)):
        for end in range(start + 1, len(doc) + 1):
            assert start <= doc[start:end]._.head.i < end
    assert doc[3:3]._.head is None
    assert doc.from_docs([doc, doc])[:]._.head is None


def test_rules_refuse_another_language(build):
    doc = make_doc(spacy.blank("de").vocab, read_sentences(build(LONG)))
    with pytest.raises(AnnotationError, match="English"):
        _ = doc._.events
    assert len(doc._.search("PP")) == 2


def test_clauses_take_their_opening_word(build):
    doc = build(LONG)
    assert [(clause.label_, clause.text) for clause in doc._.clauses] == [
        ("S", doc.text),
        ("SBAR", "When the storm ended"),
        ("S", "to sail into the bay"),
    ]


def test_pieces_end_at_phrases(build):
    doc = build(LONG)
    assert [piece.text for piece in doc._.pieces(36)] == [
        "When the storm ended,",
        "the crew of the old ship",
        "didn't want to sail into the bay.",
    ]
    with pytest.raises(SettingError):
        doc._.pieces(0)


@given(st.integers(1, 90), st.integers(0, 21), st.integers(0, 21))
def test_pieces_hold_every_word_once_and_fit(build, limit, start, end):
    span = build(LONG)[start:end]
    pieces = span._.pieces(limit)
    assert [token.i for piece in pieces for token in piece] == [token.i for token in span]
    assert all(len(piece.text) <= limit or len(piece) == 1 for piece in pieces)
    assert limit < 8 or all(piece.text != "n't" for piece in pieces[1:])


def test_functions_and_probabilities_follow_the_label_in_a_unary_chain(build):
    doc = build("(S (S-NOM-SBJ (VP Sailing/VBG)) (VP pays/VBZ) ./.)")
    assert [span._.functions for span in doc._.constituents] == [(), ("NOM", "SBJ"), (), ()]
    assert doc[:1]._.functions == ("NOM", "SBJ")
    assert doc[:]._.probability is doc[:]._.confidence is None

    (sentence,) = marked_sentences(doc[:])
    write_tree(sentence, replace(sentence.stored_tree, probabilities=(1, 0.5, 0.25, 0.75)))
    assert [span._.probability for span in doc._.constituents] == [1, 0.5, 0.25, 0.75]
    assert doc[:]._.confidence == 0.625
    assert doc[2:]._.probability is doc[1:]._.probability is None
    assert doc[1:]._.functions == ()


def test_trees_print_with_functions_root_or_binary(build):
    (tree,) = build("(S (NP-SBJ a/DT big/JJ old/JJ dog/NN) (VP sat/VBD) ./.)")._.trees
    assert tree[0].label() == "NP"
    assert tree.styled() == tree
    assert tree.styled(functions=True, binary=True, root=True).pformat(margin=200) == (
        "(ROOT (S (NP-SBJ (DT a) (@NP (JJ big) (@NP (JJ old) (NN dog)))) "
        "(@S (VP (VBD sat)) (. .))))"
    )


def test_a_program_s_own_attribute_is_left_alone(build):
    doc = build(LONG)
    Span.set_extension("confidence", default=7, force=True)
    try:
        with pytest.warns(UserWarning, match="belongs to other code"):
            register_extensions()
        assert doc[:]._.confidence == 7
    finally:
        Span.remove_extension("confidence")
        register_extensions()


def test_the_attributes_can_be_sent_to_a_spawned_process(build):
    for owner, name in itertools.product((Doc, Span), ("events", "search", "pieces")):
        assert pickle.loads(pickle.dumps(owner.get_extension(name))) == owner.get_extension(name)
