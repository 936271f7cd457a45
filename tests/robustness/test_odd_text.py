import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_ssprpn.compat.allennlp import Predictor

ODD_TEXTS = [
    "The lid (made by Acme(R), see [2] or {3}) fell off :-) ))) (((",
    "Ring (020)555-0199 or write to first.last+tag@example.org today.",
    "Open C:\\Temp\\ and type \\ or \\( or \\) there \\",
    "Read https://example.org/a_(b)?q=1&r=%20#top before you reply.",
    "We 👩‍👩‍👧 loved it 😀😀 🇳🇿",
    "Она сказала да. 他说好。 قال نعم. ཀཁ 𝔘𝔫𝔦",
    "It costs 5\u00a0km\u202fand\u200bmore \u200b \u200d \ufeff \u00ad \u0301 to go.",
    "\u200b",
    "The rain fell\r\non the roof.\r\n\r\n\t  We   stayed \x0b inside.\x0c\u2028 ",
    "Bells \x07 and nulls \x00 and \x1b[0m stay words.",
    "[CLS] She typed [SEP] and [PAD] and ##ing and -LRB- and -NONE- *T*-1.",
    "\" ' “ ” ; : -- ...",
    '"" said "',
    "WHY DID YOU SHOUT AT ME",
]


@pytest.mark.parametrize("text", ODD_TEXTS)
def test_odd_text_keeps_every_invariant(nlp, check, text):
    doc = nlp(text)
    assert doc.text == text and doc._.trees
    check(doc)


PIECES = ["She", "was", "given", "the book", "which", "he said", "frobnicated", "up", "to", "'s"]
PIECES += [*',.;()"“”\\\n\u00a0\u200b', "\n\n", "and"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=25).map(" ".join))
def test_any_text_keeps_every_invariant_and_gives_valid_bio(nlp, check, text):
    check(nlp(text))
    result = Predictor(nlp).predict(text)
    for entry in result["verbs"]:
        tags = entry["tags"]
        assert len(tags) == len(result["words"]) and tags.count("B-V") == 1
        for before, tag in zip(["O", *tags], tags, strict=False):
            assert re.fullmatch(r"O|[BI]-\S+", tag)
            assert not tag.startswith("I-") or before[2:] == tag[2:]


def test_given_tokens_may_hold_spaces(nlp, check):
    check(nlp(Doc(nlp.vocab, words=["New York", "never", "sleeps\n", "at\u00a0all", " ."])))


@pytest.mark.parametrize("text", ["", " ", "\r\n\r\n", "\u00a0"])
def test_no_words_give_empty_results(nlp, text):
    doc = nlp(text)
    assert (doc._.trees, doc._.constituents, doc._.frames) == ([], [], [])


@pytest.mark.parametrize(
    "curly",
    [
        "“I don’t know,” she said, “and I can’t guess.”",
        "The sign was painted “closed” and the door was bolted. “Go away,” it hissed.",
        "John’s friends called it ‘home’ but they’re gone.",
    ],
)
def test_curly_and_straight_quotes_agree(nlp, analysis, curly):
    straight = curly.translate(str.maketrans("“”‘’", "\"\"''"))
    assert analysis(nlp(curly)) == analysis(nlp(straight))


@pytest.mark.parametrize("space", ["\n", "\r\n", "   ", "\u00a0", "\t"])
def test_the_kind_of_space_changes_nothing(nlp, analysis, texts, space):
    text = f"{texts[0]} {texts[2]}"
    assert analysis(nlp(text.replace(" ", space))) == analysis(nlp(text))
