"""Parts and participants, on given trees and frames."""

import pytest

from spacy_ssprpn.annotations.participants.referents import write_referents
from spacy_ssprpn.annotations.sentences import marked_sentences


def parts(doc):
    return {role.text: role.part for event in doc._.events for role in event.roles}


@pytest.mark.parametrize(
    ("verb", "roleset", "expected"),
    [
        ("fired", "fire.02", ("agent", "patient")),
        ("had", "have.03", ("other", "other")),
        ("received", "receive.01", ("recipient", "patient")),
        ("left", "leave.11", ("agent", "other")),
        ("hated", "hate.01", ("agent", "patient")),
        ("searched", "search.01", ("agent", "patient")),
        ("informed", "inform.01", ("agent", "recipient")),
        ("zorbed", "zorb.01", ("agent", "patient")),
    ],
)
def test_the_parts_of_a_subject_and_an_object(build, verb, roleset, expected):
    tree = f"(S (NP Mary/NNP) (VP {verb}/VBD (NP John/NNP) (NP today/NN)))"
    doc = build(tree, (verb, roleset, {"ARG0": "Mary", "ARG1": "John", "ARGM-TMP": "today"}))
    assert parts(doc) == {"Mary": expected[0], "John": expected[1], "today": None}
    (event,) = doc._.events
    assert [role.text for role in event.get_all("Patient")] == ["John"] * ("patient" in expected)


@pytest.mark.parametrize(
    ("phrase", "verb", "roleset", "part"),
    [
        ("came/VBD", "came", "come.01", "agent"),
        ("died/VBD", "died", "die.01", "patient"),
        ("had/VBD (VP moved/VBN)", "moved", "move.01", "agent"),
        ("was/VBD (VP moved/VBN)", "moved", "move.01", "patient"),
    ],
)
def test_a_lone_arg1_is_an_agent_only_if_it_moves_itself(build, phrase, verb, roleset, part):
    doc = build(f"(S (NP he/PRP) (VP {phrase}))", (verb, roleset, {"ARG1": "he"}))
    assert parts(doc) == {"he": part}


def test_a_clause_is_no_patient_and_no_participant(build):
    tree = "(S (NP Ann/NNP) (VP knew/VBD (SBAR that/IN (S (NP it/PRP) (VP rained/VBD)))))"
    doc = build(tree, ("knew", "know.01", {"ARG0": "Ann", "ARG1": "that it rained"}))
    assert parts(doc)["that it rained"] == "other"
    assert [each.name for each in doc._.participants] == ["Ann"]


def test_each_member_of_a_list_is_a_participant_also_behind_a_pronoun(build):
    doc = build(
        "(S (NP (NP Ann/NNP) and/CC (NP Tom/NNP)) (VP said/VBD (S (NP they/PRP) (VP gave/VBD "
        "(NP their/PRP$ car/NN) (PP to/IN (NP (NP Sue/NNP) ,/, (NP a/DT nurse/NN)))))))",
        ("gave", "give.01", {"ARG0": "they", "ARG1": "their car", "ARG2": "to Sue , a nurse"}),
    )
    (sentence,) = marked_sentences(doc[:])
    write_referents(sentence, [(4, (sentence, 0, 3)), (6, (sentence, 0, 3))])
    assert [(each.name, each.part, each.span.text) for each in doc._.participants] == [
        ("Ann", "agent", "they"),
        ("Tom", "agent", "they"),
        ("Ann and Tom's car", "patient", "their car"),
        ("Sue", "recipient", "Sue"),
    ]
    (event,) = doc._.events
    assert [str(role.referent) for role in event.roles] == ["Ann and Tom", "None", "None"]
    assert event.to_dict()["roles"][0]["referent"] == {"text": "Ann and Tom", "start": 0, "end": 11}


@pytest.mark.parametrize(
    ("phrase", "names"),
    [
        ("Peter/NNP and/CC Grace/NNP", ["Peter", "Grace"]),
        ("War/NNP and/CC Peace/NNP", ["War and Peace"]),
        ("(NP Tom/NNP) and/CC (NP (NP his/PRP$ aunt/NN) (NP Sue/NNP))", ["Tom", "his aunt Sue"]),
    ],
)
def test_two_people_are_two_participants_and_a_title_is_one(build, phrase, names):
    tree = f"(S (NP Ann/NNP) (VP saw/VBD (NP {phrase})))"
    doc = build(tree, ("saw", "see.01", {"ARG1": " and ".join(names)}))
    assert [each.name for each in doc._.participants] == ["Ann", *names]


def test_a_plural_owner_gets_a_bare_apostrophe(build):
    tree = "(S (NP Workers/NNS) (VP sold/VBD (NP their/PRP$ tools/NNS)))"
    doc = build(tree, ("sold", "sell.01", {"ARG1": "their tools"}))
    (sentence,) = marked_sentences(doc[:])
    write_referents(sentence, [(2, (sentence, 0, 1))])
    assert [each.name for each in doc._.participants] == ["Workers", "Workers' tools"]
