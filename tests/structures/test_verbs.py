import pytest

from spacy_ssprpn.structures.lexicon.inflection import inflect
from spacy_ssprpn.structures.lexicon.lemmas import VerbLemmatiser, stems

lemmatise = VerbLemmatiser(["license", "hop", "hope", "found", "relay", "singe", "worked", "work"])


@pytest.mark.parametrize(
    ("lemma", "forms"),
    [
        ("sublicense", "sublicenses sublicensing sublicensed sublicensed"),
        ("refactor", "refactors refactoring refactored refactored"),
        ("lyophilize", "lyophilizes lyophilizing lyophilized lyophilized"),
        ("unmount", "unmounts unmounting unmounted unmounted"),
        ("minify", "minifies minifying minified minified"),
        ("vlog", "vlogs vlogging vlogged vlogged"),
        ("hop", "hops hopping hopped hopped"),
        ("hope", "hopes hoping hoped hoped"),
        ("tie", "ties tying tied tied"),
        ("relay", "relays relaying relayed relayed"),
        ("sing", "sings singing sang sung"),
        ("unfreeze", "unfreezes unfreezing unfroze unfrozen"),
        ("re-run", "re-runs re-running re-ran re-run"),
    ],
)
def test_verbs_are_inflected_and_lemmatised_whether_known_or_not(lemma, forms):
    assert [inflect(lemma, tag) for tag in ("VBZ", "VBG", "VBD", "VBN")] == forms.split()
    assert {lemmatise(form) for form in (lemma, *forms.split())} == {lemma}


def test_an_unknown_verb_is_spelt_like_its_known_neighbours():
    assert VerbLemmatiser(["paste", "last"])("toothpasted") == "toothpaste"
    assert VerbLemmatiser(["blast", "paste"])("podblasted") == "podblast"


def test_a_tag_settles_an_ambiguous_form():
    assert [lemmatise("Found", tag) for tag in ("", "VBD", "VB")] == ["find", "find", "found"]


def test_a_listed_inflection_is_no_lemma_and_a_compound_may_be_irregular():
    assert (lemmatise("worked"), lemmatise("ghostwritten")) == ("work", "ghostwrite")


def test_stems_keep_the_order_that_stored_labellers_rely_on():
    assert stems("stopped") == ["stoppe", "stopp", "stop"]
    assert stems("tries") == ["try", "trie", "tri"]
