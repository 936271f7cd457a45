import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_ssprpn.pipeline.sentences.finding import find_sentences, mark_one_sentence


@pytest.mark.parametrize(
    "marked",
    [
        "It rained. |We left! |Why? |Nobody knows",
        'He said "Stop." |"Why?" she asked. |"Because."',
        "He said “Stop.” |“Why?” she asked. |‘No.’ |Fine.",
        "Er rief: „Halt!“ |„Warum?“ fragte sie.",
        "Il dit : « Non. » |« Pourquoi ? »",
        "It broke (again.) |(We fixed it.) |Good.",
        "A heading\n\n|A line that is\nwrapped by Hand. |Next",
        "A heading\r\n\r\n|A line that is\r\nwrapped.\r\n \r\n|Next",
        "Dr. Who met Mr. Smith at 5 p.m. in the U.S. Senate.",
        "We moved to the U.S. |It was cold.",
        "See fig. 3 for approx. 2.5 kg.",
        "Well... maybe not?! |Yes.",
        "i went home. |it was late.",
        "1. Mix the flour.\n|2. Bake it.",
        "Bring:\n|* eggs\n|* milk",
        "Она ушла. |Он остался.",
        "यह घर है। |वह पेड़ है।",
        "هل جاء؟ |نعم.",
        "¿Qué pasa? |¡Nada!",
        "  Leading space stays. |With the first.  ",
    ],
)
def test_sentences_are_found(blank, marked):
    doc = blank(marked.replace("|", ""))
    find_sentences(doc)
    assert "|".join(sentence.text_with_ws for sentence in doc.sents) == marked


def words_of(doc):
    return [" ".join(token.text for token in tokens) for tokens in find_sentences(doc)]


def test_unspaced_scripts_are_split(blank):
    words = ["他", "说", "「", "好", "。", "」", "「", "走", "！", "」"]
    doc = Doc(blank.vocab, words=words, spaces=[False] * len(words))
    assert words_of(doc) == ["他 说 「 好 。 」", "「 走 ！ 」"]


def test_spaced_straight_quotes_are_paired(blank):
    doc = Doc(blank.vocab, words=['"', "Go", ".", '"', '"', "No", ".", '"', "Fine"])
    assert words_of(doc) == ['" Go . "', '" No . "', "Fine"]


def test_given_boundaries_are_kept(blank):
    doc = Doc(blank.vocab, words=["A", ".", "B", "c"], sent_starts=[True, False, False, True])
    assert words_of(doc) == ["A . B", "c"]
    assert words_of(mark_one_sentence(blank("Go. Now.\n\nYes."))) == ["Go . Now . Yes ."]


def test_a_dependency_parse_decides(blank):
    doc = Doc(blank.vocab, words=["Go", ".", "Now"], heads=[0, 0, 0], deps=["ROOT", "p", "adv"])
    assert words_of(doc) == ["Go . Now"]


def test_only_undecided_boundaries_are_filled(blank):
    doc = blank("One two! Three! Four")
    doc[1].is_sent_start = True
    doc[3].is_sent_start = False
    assert words_of(doc) == ["One", "two ! Three !", "Four"]


def test_no_break_spaces_are_space_and_zero_width_ones_are_words(blank):
    assert words_of(blank("a\u00a0b \u200b c")) == ["a b \u200b c"]


@settings(derandomize=True, deadline=None)
@given(st.text(alphabet="aA1 .?\"'“”()\n\r\u00a0\u200b。•"))
def test_every_word_is_in_one_sentence(blank, text):
    doc = blank(text)
    sentences = find_sentences(doc)
    assert [t.i for tokens in sentences for t in tokens] == [t.i for t in doc if not t.is_space]
    assert list(map(list, find_sentences(doc))) == list(map(list, sentences))
    assert all(token.is_sent_start is not None for token in doc)
