import random
import string

import pytest

from spacy_ssprpn.output.pictures import render
from spacy_ssprpn.pipeline.sentences.finding import mark_one_sentence

LAST = "The dog chased the cat."


def test_a_sentence_of_2000_tokens_is_analysed_to_its_end(nlp, check, analysis):
    text = "the tenant shall pay the rent that is due and " * 200
    before, doc, after = nlp.pipe([LAST, mark_one_sentence(nlp.make_doc(text)), LAST])
    assert (len(doc), len(doc._.trees)) == (2000, 1)
    check(doc)
    assert doc._.frames[-1].predicate.i > 1980
    assert analysis(before) == analysis(after) == analysis(nlp(LAST))


def rare_words(count, length):
    letters = random.Random(0)
    return " ".join(
        "".join(letters.choices(string.ascii_lowercase, k=length)) for _ in range(count)
    )


@pytest.mark.parametrize(
    "text",
    [rare_words(150, 90), rare_words(2, 20_000), "( " * 400 + "deep " + ") " * 400, "語" * 3000],
    ids=["many rare words", "enormous words", "nested brackets", "unspaced script"],
)
def test_monstrous_input_spoils_nothing_after_it(nlp, check, analysis, text):
    doc, after = nlp.pipe([text, LAST])
    check(doc)
    assert render(doc).page.count("<svg") == len(doc._.trees)
    assert analysis(after) == analysis(nlp(LAST))


def test_each_of_many_sentences_gets_its_own_analysis(nlp, check):
    sentences = [f"We sold {number} {'very ' * (number % 7)}old cars." for number in range(2, 152)]
    doc = nlp(" ".join(sentences))
    assert [sentence.text for sentence in doc.sents] == sentences
    check(doc)
    assert all(sentence._.frames[0].predicate == sentence[1] for sentence in doc.sents)
