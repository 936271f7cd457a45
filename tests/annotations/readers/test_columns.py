import pytest

from spacy_ssprpn.annotations.readers.columns import MAX_ROLE_DEPTH, read_columns
from spacy_ssprpn.annotations.readers.lines import MAX_SENTENCE_WORDS
from spacy_ssprpn.annotations.readers.propositions import long_label
from spacy_ssprpn.errors import InputError
from spacy_ssprpn.structures.frames import Argument, Frame


@pytest.mark.parametrize("name", ["propbank", "conll2012", "conll2005", "conll2005-specification"])
def test_every_layout_gives_the_same_sentences(samples, name):
    first, second = read_columns(samples / f"{name}.conll")
    assert first.words == ("Zoë", "gave", "it", "up", "today", ".")
    assert first.tree.tags == ("NNP", "VBD", "PRP", "RP", "NN", ".")
    assert first.tree.brackets[:3] == ((0, 6, "S"), (0, 1, "NP"), (1, 5, "VP"))
    arguments = (Argument(0, 1, "ARG0"), Argument(2, 3, "ARG1"), Argument(4, 5, "ARGM-TMP"))
    assert first.frames == (Frame(1, "give_up.07", arguments, particles=(3,)),)
    assert (second.words, second.tree.brackets, second.frames) == (("Pity",), ((0, 1, "NP"),), ())


def test_words_and_propositions_alone(write):
    (sentence,) = read_columns(write("# - (A1*\n* - *)\nfell fall (V*)"))
    assert (sentence.words, sentence.tree) == (("#", "*", "fell"), None)
    assert sentence.frames == (Frame(2, "fall.XX", (Argument(0, 2, "ARG1"),)),)


def test_the_predicate_of_a_long_verb_is_the_row_with_the_roleset(write):
    (sentence,) = read_columns(write("re - - (V*\n- - - *\ntype 01 type *)"))
    assert sentence.frames == (Frame(2, "type.01", (), particles=(0, 1)),)


def test_nested_roles_are_flattened(write):
    (sentence,) = read_columns(write("a - (A1(A0*)\nb - *\nc say (V*)\nd - *)"))
    assert sentence.frames[0].arguments == (Argument(0, 2, "ARG1"), Argument(3, 4, "C-ARG1"))


@pytest.mark.parametrize(
    "short, long",
    [("AA", "ARGA"), ("R-AM-LOC", "R-ARGM-LOC"), ("c-a1", "C-ARG1"), ("ARG1-DSP", "ARG1-DSP")],
)
def test_long_labels(short, long):
    assert long_label(short) == long


@pytest.mark.parametrize(
    "text, message",
    [
        ("a - *\nb go (V*) *", ":2: 4 columns, but"),
        ("a go (V*)\nb go *", r":1: .*2 predicate\(s\), but 1 role"),
        ("a go (V*)\nb - (A1*\nc - *", ":2: the role 'A1' is never closed"),
        ("a go (V*)\nb - *)", r":2: '\)' closes no role"),
        ("a go (V*)\nb - (*)", ":2: a role has no label"),
        ("a go (V*)\nb - *\nc - (A1)", r":3: expected a cell.*'\(A1\)'"),
        ("a NN (S(NP*) -\nb NN * -", ":2: the tree lacks 1 closing"),
        ("a NN (S*)) -", r":1: '\)' closes no bracket"),
        ("1 Rain rain _ NN Rain rain NN 0 ROOT _ A1", ":1: .*CoNLL-2008"),
        ("# text = Rain\n1 Rain rain NOUN NN _ 0 root _ _", ":2: .*--format conllu"),
        ("word", ":1: expected a column of words"),
        pytest.param("a -\n" * (MAX_SENTENCE_WORDS + 1), ":10001: .*limit", id="long"),
        pytest.param(("a" * 900_000 + " -\n") * 13, ":12: .*limit", id="wide"),
        pytest.param("a go " + "(A" * (MAX_ROLE_DEPTH + 1) + "*", ":1: .*limit", id="deep"),
    ],
)
def test_errors_name_the_line_and_the_cause(write, text, message):
    with pytest.raises(InputError, match="corpus" + message):
        list(read_columns(write(text)))


def test_ontonotes_without_roles_is_not_taken_for_roleless_text(write):
    (sentence,) = read_columns(write("a/b -1 0 Rain NN (TOP(NP*)) - - - - * -"))
    assert (sentence.words, sentence.tree.tags, sentence.frames) == (("Rain",), ("NN",), None)


def test_comments_are_skipped_and_hash_words_are_not(write):
    (sentence,) = read_columns(write("%% notes\n\n# id = 1\n#1 - (A1*)\nfell fall (V*)"))
    assert sentence.words == ("#1", "fell")
