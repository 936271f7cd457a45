import random

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_ssprpn.annotations.sentences import TokenTable, marked_sentences
from spacy_ssprpn.pipeline.sentences.finding import find_all_sentences, find_sentences
from spacy_ssprpn.pipeline.sentences.learned import LONGEST_RUN, learned_starts
from spacy_ssprpn.pipeline.sentences.splitters import LearnedSplitter
from spacy_ssprpn.pipeline.sentences.tokeniser import CONFIG

NLP = spacy.blank("en")
PROSE = spacy.blank("en", config=CONFIG)
SPLITTER = LearnedSplitter()
MARKED = [
    "The box holds 1. a cable, 2. a charger and 3. two manuals.",
    "Applicants need a. a passport, b. two photos and c. proof of address.",
    "I chose plan B. ¦It failed.",
    "Do this first:\n¦1. Save the file.\n¦2. Close the editor.",
    "- Maria signed the lease\n¦- Joe paid the deposit\n¦- Kim moved in",
    "2.1. The tenant pays the rent.\n¦2.2. The landlord repairs the roof.",
    "The real issue -- why now? -- was ignored.",
    'Her book "Who Cares?" sold well.',
    '"Is it far?" Maria asked.',
    '"Where is it?" ¦Tom opened the drawer.',
    "Kim et al. found that the drug works.",
    "The Dept. of Energy approved the plan.",
    "We met on Oak Ave. ¦The shop was closed.",
    "The tower burned.[12] ¦Workers restored it.",
    "The war ended in 1648.[1][2] ¦Trade resumed.",
    "The dam broke. [7] ¦Farmers fled.",
    "Orion Steel Co. named Helen T. Brandt president.",
    '"Run!" ¦The crowd scattered.',
    "## Usage\n¦The tool reads two files.",
    "sam: are you coming\n¦jo: yes in a minute",
    "| name | age |\n¦| Ann | 31 |\n¦| Bob | 45 |",
    "The engineers who visited\nBerlin last spring rebuilt\nthe pump in two days.",
    "A heading\n \n¦and a paragraph\f¦and a page",
    "Senate Passes Budget Bill After Long Night Of Talks As President Threatens Veto",
    "if the pressure drops below ten then close the valve and tell the operator we are done",
    "Ask Ann and co. ¦They will know.",
    "1.) Open the valve ¦2.) Start the pump",
    "1) Open the valve ¦2) Start the pump",
    "• 7. The red box ¦• 8. The blue box",
    "a. The red box ¦b. The blue box ¦c. The green box",
    "Do this. ¦1.) Open the valve. ¦2.) Start the pump.",
    "Steps: 1) open the valve, 2) start the pump.",
    "It stands at N°. 204.118.33. ¦That is the old mill.",
    "If a sentence is cut short, four dots stand at the end . . . . ¦Then we go on.",
    "One bad habit . . . was that of using long words. ¦. . . The habit stayed. . . .",
    "The court held that the tenant . . . had no right to sublet the flat at any time.",
    "Marie Curie was born in Warsaw. ¦Kay Ryan wrote a book.",
    "Она ушла. ¦Он остался.",
    "यह घर है। ¦वह पेड़ है।",
    "\n\n  Leading space stays. ¦With the first.  ",
]
SPEECH = (
    "so we went to the store yesterday it was closed then we drove to the mall my brother wanted "
    "new shoes he did not find any we came home late i was really tired "
)


def marked(doc):
    find_sentences(doc, SPLITTER)
    return "¦".join(sentence.text_with_ws for sentence in doc.sents)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("text", MARKED)
def test_sentences_are_found(text, line_end):
    text = text.replace("\n", line_end)
    assert marked(NLP(text.replace("¦", ""))) == text


@pytest.mark.parametrize(
    "text",
    [
        "The gate was shut. ¦4.No vehicle entered the yard.",
        "Is the shop open?¦We need some milk.",
        "It is great!¦I love it.",
        "He joined NASA.¦The work was hard.",
        "We moved to the U.S.¦The flight was long.",
        'He said "stop."¦The car stopped.',
        "It broke (again).¦We fixed it.",
        '<p>The <a href="/x?a=1&amp;b=2">shop</a> sells maps.</p>¦<p>It opens on Monday.</p>',
        "[Read the guide.](https://example.com/guide) ¦It covers the setup.",
        "**It rained.** ¦*We* left.",
        "It rained.<br>¦We left.",
        "It ended.¦We left.",
        "It cost $5.¦I paid.",
        "It is great!¦Buy it.",
        "Use System.Out and Yahoo!Mail here.",
        "Great phone!¦Battery lasts.",
        "1. Open it ¦2. Shut it",
        "It was Henry V. ¦He won.",
        "She has an M.A. ¦Both teach.",
        "We landed at 6 P.M. ¦Traffic was heavy.",
        "We landed at 6 a.m. New York time.",
        "At 7 p.m. Mrs. Hale locked up.",
        "I. Scope of work ¦II. Terms of payment",
        "• Mix the flour ¦• Add eggs",
    ],
)
def test_sentences_are_found_at_markup_and_without_a_space(text):
    assert marked(PROSE(text.replace("¦", ""))) == text


def test_a_batch_is_cut_like_each_doc_alone():
    docs = [NLP(text.replace("¦", "")) for text in ("", *MARKED)]
    find_all_sentences(docs, SPLITTER)
    assert list(map(marked, docs)) == ["", *MARKED]


def test_a_number_inside_an_item_is_no_label():
    assert "¦2" not in marked(NLP("1. Set the dial to 2. Then press the red button."))


def test_speech_is_cut_at_clauses():
    pieces = marked(NLP(SPEECH * 8)).split("¦")
    assert len(pieces) >= 24
    assert {piece.split()[0] for piece in pieces} <= {"so", "it", "then", "my", "he", "we", "i"}


def test_a_run_with_no_likely_place_is_cut_all_the_same():
    class Doubter:
        def scores(self, paragraphs):
            return [[-3.0 if word == "here" else -9.0 for word in p.words] for p in paragraphs]

    doc = NLP(("word " * 29 + "here ") * 10 + "word " * 200)
    (starts,) = learned_starts(Doubter(), [TokenTable.of(doc)])
    assert starts[:10] == list(range(29, 300, 30))
    assert max(np.diff([*starts, len(doc)])) <= LONGEST_RUN


def test_paragraphs_do_not_affect_each_other():
    texts = [text.replace("¦", "") for text in MARKED[:-1]]
    assert marked(NLP("\n\n".join(texts))) == "\n\n¦".join(marked(NLP(text)) for text in texts)


def test_a_long_paragraph_is_cut_like_a_short_one():
    choices = random.Random(0).choices([MARKED[k] for k in (6, 10, 11)], k=300)
    assert marked(NLP(" ".join(choices))) == " ¦".join(choices)


def test_a_mark_on_white_space_starts_no_second_sentence():
    words = ["It", "fell", ".", "\n\n", "We", "left", "."]
    doc = Doc(NLP.vocab, words=words, sent_starts=[True, None, None, True, None, None, None])
    find_sentences(doc, SPLITTER)
    assert [token.i for token in doc if token.is_sent_start] == [0, 3]


PIECES = st.sampled_from([*'aA1.?"“”()[]|\n\t\u00a0\u200b\u00ad。', "\n\n", "We", "left", SPEECH])


@given(st.lists(PIECES, max_size=30).map(" ".join), st.randoms())
def test_marks_are_kept_and_every_word_is_in_one_sentence(text, random):
    doc = NLP(text)
    given_marks = {t.i: random.random() < 0.3 for t in doc[1:] if random.random() < 0.2}
    for index, mark in given_marks.items():
        doc[index].is_sent_start = mark
    sentences = find_sentences(doc, SPLITTER)
    assert all(doc[index].is_sent_start == mark for index, mark in given_marks.items())
    assert {t.i for tokens in sentences for t in tokens} == {t.i for t in doc if not t.is_space}
    assert list(map(list, sentences)) == list(map(list, marked_sentences(doc[:])))


@given(st.lists(PIECES, max_size=30).map("".join))
def test_line_endings_change_nothing(text):
    assert marked(NLP(text.replace("\n", "\r\n"))).replace("\r", "") == marked(NLP(text))
