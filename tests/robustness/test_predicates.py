"""Predicates that taggers miss or invent. Each case is one that any usable model gets right."""

import pytest


def roles(doc, word):
    (frame,) = (frame for frame in doc._.frames if frame.predicate.text == word)
    return {argument.label: argument.span.text for argument in frame.arguments}


@pytest.mark.parametrize(
    "text, predicate, subject",
    [
        ("My sister is a doctor.", "is", "My sister"),
        ("We have two cars.", "have", "We"),
        ("They got a new car.", "got", "They"),
        ("The Police Arrested Two Men", "Arrested", "The Police"),
        ("a man washes his car", "washes", "a man"),
    ],
)
def test_plain_predicates_are_found_with_their_subjects(nlp, text, predicate, subject):
    assert subject in roles(nlp(text), predicate).values()


def test_a_modal_is_an_argument_and_no_predicate(nlp):
    doc = nlp("She could buy a car.")
    assert [frame.predicate.text for frame in doc._.frames] == ["buy"]
    assert roles(doc, "buy")["ARGM-MOD"] == "could"


def test_an_agentless_passive_has_no_agent(nlp):
    assert roles(nlp("The house was sold."), "sold") == {"ARG1": "The house"}


def test_a_text_without_predicates_has_a_tree_and_no_frames(nlp):
    doc = nlp("The red table.")
    assert (len(doc._.trees), doc._.frames) == (1, [])


@pytest.mark.parametrize(
    "text",
    [
        "He made money by selling old maps.",
        "She washed, dried, folded and packed the shirts and then left and never came back.",
        "Where did you byu it?",
    ],
)
def test_gerunds_coordination_and_typos_give_sound_frames(nlp, check, text):
    doc = nlp(text)
    assert doc._.frames
    check(doc)
