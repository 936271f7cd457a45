"""The rewritten training sentences keep their roles, and the role corpora are read as described."""

import random
from dataclasses import replace

import pytest

from scripts.languages.corpus import rewrite, with_verbs_only
from scripts.languages.gold import read_ancora, read_propositions
from scripts.languages.grammars import GRAMMARS, Grammar
from scripts.languages.wording import with_suffix
from spacy_ssprpn.annotations.printing.brackets import bracket_string
from spacy_ssprpn.structures.frames import Argument, Frame


def roles(sentence):
    return [
        (
            sentence.words[f.predicate],
            {a.label: " ".join(sentence.words[a.start : a.end]) for a in f.arguments},
        )
        for f in sentence.frames
    ]


def test_a_verb_final_sentence_keeps_its_tree_and_roles(toy_treebank):
    found = rewrite(toy_treebank[0], Grammar(verb_final=1, articles=False), {}, random.Random(0))
    assert bracket_string(found.words, found.tree) == (
        "(S (NP (NNP Ann)) (VP (NP (JJ old) (NN cat)) (VBD fed)) (. .))"
    )
    assert roles(found) == [("fed", {"ARG0": "Ann", "ARG2": "old cat"})]


@pytest.mark.parametrize(
    ("forms", "wanted"),
    [
        ({"SUBJECT": ["は"], "OBJECT": ["を"], "PAST": ["し+た"]}, "Ann は|old cat を|fed し た"),
        (
            {"SUBJECT": ["-은"], "OBJECT": ["-을"], "PAST": ["-었다/\u11bb다"]},
            "Ann은|old cat을|fed했다",
        ),
    ],
)
def test_a_case_marker_belongs_to_its_argument(toy_treebank, forms, wanted):
    grammar = Grammar(verb_final=1, articles=False, forms=forms)
    found = rewrite(toy_treebank[0], grammar, {}, random.Random(0))
    subject, eater, verb = wanted.split("|")
    assert " ".join(found.words) == f"{subject} {eater} {verb} ."
    assert roles(found) == [(verb.split()[0], {"ARG0": subject, "ARG2": eater})]


@pytest.mark.parametrize(
    ("stem", "form", "wanted"),
    [
        ("책", "을/를", "책을"),
        ("학교", "을/를+위해", "학교를+위해"),
        ("가", "는다/\u11ab다", "간다"),
        ("먹", "는다/\u11ab다", "먹는다"),
        ("시작하", "었다/\u11bb다", "시작했다"),
        ("Ann", "은/\u11ab", "Ann은"),
    ],
)
def test_a_korean_suffix_suits_its_stem(stem, form, wanted):
    assert with_suffix(stem, form) == wanted


def test_words_of_other_languages_replace_content_words_but_not_names(toy_treebank):
    grammar = Grammar(replaced=1)
    similar = {"ann": ["anna"], "the": ["das"], "give": ["geben"]}
    first, second = (rewrite(s, grammar, similar, random.Random(0)) for s in toy_treebank[:2])
    assert first.words == toy_treebank[0].words
    assert roles(second)[1][0] == "geben"


def test_a_light_verb_is_the_predicate_and_takes_the_verb_as_its_particle(toy_treebank):
    grammar = Grammar(verb_final=1, light_verbs=True, forms={"PAST": ["किया"]})
    found = rewrite(toy_treebank[0], grammar, {}, random.Random(0))
    (frame,) = found.frames
    assert [found.words[at] for at in (*frame.particles, frame.predicate)] == ["fed", "किया"]


def test_a_dropped_subject_takes_its_roles_with_it(toy_treebank):
    found = rewrite(toy_treebank[1], Grammar(no_subject=1), {}, random.Random(0))
    assert roles(found) == [("Want", {"ARG1": "to give it up"}), ("give", {"ARG1": "it"})]
    assert found.words[found.frames[1].particles[0]] == "up"


@pytest.mark.parametrize("name", GRAMMARS)
def test_each_grammar_changes_sentences_and_keeps_their_verbs(toy_treebank, name):
    chance = random.Random(0)
    pairs = [(s, rewrite(s, GRAMMARS[name][1], {}, chance)) for s in 20 * toy_treebank[:3]]
    assert any(before.words != after.words for before, after in pairs)
    for before, after in pairs:
        assert [after.tree.tags[f.predicate][:2] for f in after.frames] == ["VB"] * len(
            before.frames
        )


def test_rolesets_and_the_frames_of_nouns_are_left_out(toy_treebank):
    sentence = toy_treebank[0]
    noun = Frame(4, "cat.01", (Argument(3, 4, "ARGM-ADJ"),))
    (frame,) = with_verbs_only(replace(sentence, frames=(*sentence.frames, noun))).frames
    assert frame == replace(sentence.frames[0], roleset="")


def test_universal_propositions_are_joined_to_their_words(write):
    words = write(
        "# sent_id = a\n1\tSie\t_\tPRON\t_\t_\t2\n2\tschläft\t_\tVERB\t_\t_\t0\n"
        "3-4\tim\t_\t_\t_\t_\t_\n3\tin\t_\tADP\t_\t_\t5\n4\tdem\t_\tDET\t_\t_\t5\n"
        "5\tBett\t_\tNOUN\t_\t_\t2\n\n",
        "x.conllu",
    )
    rows = "# sent_id = a\n1\t_\t_\n2\tsleep.01\tA0:1|R-AM-LOC:5\n5\tbed.01\tA1:1\n\n"
    (sentence,) = read_propositions(write(rows, "x.conllup"), words)
    assert sentence.roles == {1: [(0, "ARG0"), (4, "R-ARGM-LOC")]}
    assert sentence.head_of(2, 5) == 4


def test_ancora_s_spans_lose_elided_words_and_outer_punctuation(write):
    path = write(
        '<article><sentence><sn arg="arg0" elliptic="yes"/><grup.verb><v wd="Ha"/>'
        '<v wd="dormido"/></grup.verb><sp arg="argM" tem="loc"><s wd="en"/><n wd="San_José"/>'
        '<f wd="."/></sp></sentence></article>',
        "ancora/a.xml",
    )
    (sentence,) = read_ancora(path.parent, 0)
    assert roles(sentence) == [("dormido", {"ARGM-LOC": "en San José"})]
