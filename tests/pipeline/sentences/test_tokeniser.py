import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import spacy_ssprpn
from spacy_ssprpn.pipeline.sentences.finding import find_sentences, model_words
from spacy_ssprpn.pipeline.sentences.tokeniser import CONFIG

NLP = spacy.blank("en", config=CONFIG)
BLANK = spacy.blank("en")


def words_of(doc):
    return tuple(word for sentence in find_sentences(doc) for word in model_words(sentence))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("In 2019，200 farmers didn't。We did！", "In 2019 ， 200 farmers did n't 。 We did ！"),
        (
            "The firm（“Acme”）hired 1，500 at 9：30",
            "The firm （ “ Acme ” ） hired 1，500 at 9：30",
        ),
        ("We ap\xadproved it\xad. They would\xadn't", "We approved it . They would n't"),
        ("a com\xad\r\n  mit\xad\ntee", "a committee"),
        (
            "I DON'T, John'll, THEY'RE, didn´t, won`t",
            "I DO N'T , John 'll , THEY 'RE , did n't , wo n't",
        ),
        (
            "Open?We ran!I saw 4.No NASA.The U.S.The",
            "Open ? We ran ! I saw 4 . No NASA . The U.S. The",
        ),
        (
            "Use ma'am, U.S.A. or http://a.org/b?Cat in 2.X",
            "Use ma'am , U.S.A. or http://a.org/b?Cat in 2.X",
        ),
    ],
)
def test_words(text, words):
    doc = NLP(text)
    assert doc.text == text
    assert " ".join(words_of(doc)) == words


def test_other_tokenisers_words_are_read_without_soft_hyphens_too():
    assert words_of(BLANK("ap\xadproved")) == ("approved",)


def test_contractions_are_words_with_spacys_tokeniser_too():
    assert words_of(BLANK("I DON'T, didn´t")) == ("I", "DO", "N'T", ",", "did", "n't")


@pytest.mark.parametrize("piece", ["!", "(", "'s", "a:"])
def test_spacy_never_sees_a_long_run_of_marks(piece):
    """Its search for suffixes takes time in the square of the length."""
    nlp, lengths = spacy.blank("en", config=CONFIG), []
    search = nlp.tokenizer.suffix_search
    nlp.tokenizer.suffix_search = lambda chunk: lengths.append(len(chunk)) or search(chunk)
    lengths.clear()
    assert nlp(piece * 5000).text == piece * 5000
    assert sum(lengths) < 100_000


@given(st.text(alphabet="aB1 .'-\n\r\xad，。（）：\u0301"))
def test_the_text_is_unchanged(text):
    assert NLP(text).text == text


@given(st.text(alphabet="ab1 .'\n(:/"))
def test_other_text_gets_spacys_tokens(text):
    assert [token.text for token in NLP(text)] == [token.text for token in BLANK(text)]


def test_it_is_saved_and_pickled(tmp_path):
    NLP.to_disk(tmp_path)
    for nlp in spacy.load(tmp_path), pickle.loads(pickle.dumps(NLP)):
        assert words_of(nlp("Yes，we ap\xadprove")) == ("Yes", "，", "we", "approve")


def test_the_ready_pipeline():
    nlp = spacy_ssprpn.load(device="cpu")
    assert nlp.pipe_names == ["ss_prpn_parser", "adut_srl", "pronoun_resolver"]
    doc = nlp("The shop closed。The board ap\xad\nproved it。")
    assert [len(tree.leaves()) for tree in doc._.trees] == [4, 5]
    assert [frame.roleset.split(".")[0] for frame in doc._.frames] == ["close", "approve"]
