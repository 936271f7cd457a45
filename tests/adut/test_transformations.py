from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_ssprpn.adut.guards import run_transformation
from spacy_ssprpn.adut.profile import bundled_profile
from spacy_ssprpn.adut.transformations import BUILT_IN, find_transformation
from spacy_ssprpn.adut.variants import Target
from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.structures.lexicon.lookups import bundled_lexicon, describe_role
from spacy_ssprpn.structures.trees import Bracket, Tree, pre_order

GAZE = "(S (NP (NNP Scotty)) (VP ({} {}) (PP (IN at) (NP (NNS slums)))) (. .))"


def variants(name, target):
    return list(find_transformation(name)(target))


def texts(name, target):
    return [" ".join(variant.words) for variant in variants(name, target)]


def flat(text, verbs):
    def tag(word):
        return "VBD" if word in verbs.split() else "NNP" if word[0].isalpha() else ","

    return f"(S {' '.join(f'({tag(word)} {word})' for word in text.split())})"


@pytest.mark.parametrize(
    "tag, rare, frequent",
    [("VBD", "gazed", "looked"), ("VBZ", "gazes", "looks"), ("VBG", "Gazing", "Looking")],
)
def test_a_rare_verb_is_replaced_in_its_own_inflection(target, tag, rare, frequent):
    found = texts("predicate", target(GAZE.format(tag, rare), rare, "gaze.01"))
    assert f"Scotty {frequent} at slums ." in found


def test_a_frequent_verb_is_replaced_only_if_the_base_is_weak_on_it(target):
    looked = target(GAZE.format("VBD", "looked"), "looked", "look.01")
    assert texts("predicate", looked) == []
    weak = looked.profile.with_tables(verb_f1={"look": 0.3})
    assert texts("predicate", replace(looked, profile=weak))


def test_roles_are_translated_through_verbnet(target):
    warned = target(GAZE.format("VBD", "warned"), "warned", "warn.01")
    advise = {"count": 99, "rolesets": {"advise.01": 99}, "forms": {"VBD": "advised"}}
    profile = warned.profile.with_tables(verbs={"advise": advise})
    (variant,) = variants("predicate", replace(warned, profile=profile))
    labels = ["ARG0", "ARG1", "R-ARG2", "ARGM-TMP"]
    assert [*map(variant.source_label, labels)] == ["ARG0", "ARG2", "R-ARG1", "ARGM-TMP"]


def test_wordnet_serves_a_verb_with_no_usable_class_mate(target):
    gazed = target(GAZE.format("VBD", "gazed"), "gazed", "gaze.01")
    lexicon = gazed.lexicon.with_tables(verb_classes={})
    assert texts("predicate", replace(gazed, lexicon=lexicon)) == ["Scotty looked at slums ."]


def test_unknown_words_come_from_wordnet_then_clusters(target):
    had = target("(S (NP (PRP He)) (VP (VBD had) (NP (NNS checkups))))", "had")
    profile = had.profile.with_tables(words={"examinations": 5, "visits": 5, "quickly": 5})
    lexicon = had.lexicon.with_tables(clusters=["checkups quickly visit"])
    found = texts("unknown_word", replace(had, profile=profile, lexicon=lexicon))
    assert found == ["He had examinations", "He had visits"]


@pytest.mark.parametrize("opening, closing", ['""', "“”", "‘’", ("``", "''")])
def test_quotations(target, opening, closing):
    sentence = flat(f"{opening} We sat quiet , {closing} he said .", "sat said")
    assert texts("quotation", target(sentence, "sat")) == ["We sat quiet ."]
    assert texts("quotation", target(sentence, "said")) == [
        f"{opening} This is good , {closing} he said .",
        f"he said , {opening} We sat quiet . {closing}",
    ]
    assert variants("quotation", target(sentence, "said"))[0].origins[1:4] == ((1, 4),) * 3


@pytest.mark.parametrize(
    "name, text, expected",
    [
        ("split", "Ann left ; Bo ran ; Cy hid .", "Bo ran ."),
        ("split", "Ann left ; Bo ran !", "Bo ran !"),
        ("parentheses", "Bo [ a [ big ] boy ] ran .", "Bo ran ."),
        ("parentheses", "Ann left [ Bo ran ] .", "Bo ran ."),
        ("fillers", "Uh , the , the b- boy , um , ran", "the boy , ran"),
        ("fillers", "and we and we ran", "and we ran"),
        ("normalise", "THE DOG ran", "The dog ran ."),
    ],
)
def test_surface_rewrites(target, name, text, expected):
    assert texts(name, target(flat(text, "ran"), "ran")) == [expected]


SAW = "(S (NP (PRP We)) (VP (VBD saw) {}))"


@pytest.mark.parametrize(
    "phrase, expected",
    [
        ("(NP (NP (NNS cats)) (CC and) (NP (NNS dogs)))", "We saw cats"),
        ("(NP (DT the) (JJ old) (NN science) (NN teacher))", "We saw the teacher"),
        ("(NP (PRP it)) (ADVP (RB clearly))", "We saw it"),
        ("(NP (PRP it)) (PP (IN in) (NP (NNP Rome)))", "We saw it"),
        ("(NP (PRP it)) (PRN (, ,) (S (NP (PRP I)) (VP (VBP think))))", "We saw it"),
    ],
)
def test_simplification_of_phrases(target, phrase, expected):
    assert texts("simplify", target(SAW.format(phrase), "saw"))[-1] == expected


@pytest.mark.parametrize(
    "conjuncts",
    [
        "(VP (VBD came)) (CC and) (VP (VBD saw) (NP (PRP it)))",
        "(VBD saw) (CC and) (VBD took) (NP (PRP it))",
    ],
)
def test_simplification_drops_the_other_verb(target, conjuncts):
    sentence = f"(S (NP (PRP We)) (VP {conjuncts}))"
    assert texts("simplify", target(sentence, "saw")) == ["We saw it"]


def test_an_infinitive_becomes_a_finite_clause(target):
    sentence = SAW.format("(S (NP (PRP him)) (VP (TO to) (VP (VB go))))").replace("saw", "asked")
    (variant,) = variants("simplify", target(sentence, "go"))
    assert " ".join(variant.words) == "We asked that he can go"
    assert variant.origins[2:] == (None, (2, 3), None, (4, 5))


def test_a_relative_clause_keeps_its_noun(target):
    sentence = SAW.format(
        "(NP (NP (NNS cats)) (SBAR (WHNP (WDT that)) (S (NP (PRP you)) (VP (VBD fed))))) (RB too)"
    )
    assert texts("clause", target(sentence, "fed")) == ["cats that you fed ."]


def test_a_composition_points_back_to_the_source(target):
    sentence = flat("Ann left ; Bo gazed .", "left gazed")
    found = variants("split+predicate", target(sentence, "gazed", "gaze.01"))
    looked = next(variant for variant in found if variant.words == ("Bo", "looked", "."))
    assert looked.origins == ((3, 4), (4, 5), (5, 6))


@pytest.mark.parametrize("name", sorted(set(BUILT_IN) - {"phrases"}))
def test_no_variant_where_nothing_applies(target, name):
    sentence = "(S (NP (PRP We)) (VP (VBD saw) (NP (PRP it))) (. .))"
    assert variants(name, target(sentence, "saw", "see.01")) == []


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(SettingError, match="'split\\+predicat'.*unknown_word"):
        find_transformation("split+predicat")


def test_role_descriptions():
    assert describe_role("gaze.01", "ARG0") == describe_role("gaze.01", "R-ARG0") == "looker"
    assert describe_role("gaze.01", "ARGM-TMP") is describe_role("zzz.01", "ARG0") is None


@st.composite
def odd_targets(draw):
    """Any words under any tags and brackets, as a confused parser might give."""
    pieces = ['"', "(", ")", ";", ",", ".", "uh", "you", "know", "to", "gazed", "checkup", "him"]
    words = draw(st.lists(st.sampled_from(pieces), min_size=1, max_size=9))
    tags = st.sampled_from(["VBD", "VB", "NN", "TO", ",", "CC", "POS", "PRP"])
    labels = st.sampled_from(["NP", "VP", "S", "SBAR", "PP", "PRN", "WHNP"])
    brackets, pending = [], [(0, len(words))]
    while pending:
        start, end = pending.pop()
        brackets += [Bracket(start, end, label) for label in draw(st.lists(labels, max_size=2))]
        if end - start > 1:
            cut = draw(st.integers(start + 1, end - 1))
            pending += [(start, cut), (cut, end)]
    tree = Tree(tuple(draw(tags) for _ in words), pre_order(brackets))
    predicate = draw(st.integers(0, len(words) - 1))
    roleset = draw(st.sampled_from(["gaze.01", "know.01"]))
    return Target(tuple(words), tree, predicate, roleset, bundled_lexicon(), bundled_profile())


@settings(max_examples=300)
@given(odd_targets())
def test_variants_of_any_tree_are_aligned_and_keep_the_predicate(target):
    is_word = target.words[target.predicate].isalpha() and target.tree.tags[target.predicate] != ","
    for name in BUILT_IN:
        for variant in run_transformation(name, find_transformation(name), target):
            assert variant.position_of(target.predicate) is not None or not is_word, name


def test_a_quotation_left_open_runs_to_the_end(target):
    sentence = flat('She said , " We sat quiet .', "said sat")
    assert texts("quotation", target(sentence, "said")) == ['She said , " This is good .']
    assert texts("quotation", target(flat("So I ' m sure we sat", "m sat"), "sat")) == []


@pytest.mark.parametrize(
    "verb_phrase, expected",
    [
        ("(VBD tried) (S (VP (TO to) (VP (VB sing) (NP (PRP it)))))", ["Ann will sing it ."]),
        ("(MD may) (VP (VP (VB hum)) (CC or) (VP (VB sing)))", ["Ann may sing ."]),
        ("(VBD told) (NP (NNP Bo)) (S (VP (TO to) (VP (VB sing))))", ["Bo will sing ."]),
        ("(MD may) (VP (VB sing))", []),
    ],
)
def test_a_distant_subject_moves_to_its_verb(target, verb_phrase, expected):
    sentence = f"(S (NP (NNP Ann)) (VP {verb_phrase}))"
    assert texts("main_clause", target(sentence, "sing")) == expected


@pytest.mark.parametrize("name", ["shorten", "skeleton"])
def test_a_shortened_phrase_stands_for_all_of_it(target, name):
    tail = "(PP (IN on) (NP (DT the) (JJ big) (JJ red) (NN mat)))"
    (variant,) = variants(name, target(SAW.format(f"(NP (NP (DT a) (NN cat)) {tail})"), "saw"))
    assert variant.words == ("We", "saw", "a", "cat", ".")
    assert variant.origins[2:4] == ((2, 9), (2, 9))


LISTED = "(S (NP (PRP You)) (VP (MD shall) (RB not) (VP {})) (. .))"
SOFTWARE = "(NP (DT the) (NN Software))"


@pytest.mark.parametrize(
    "listing, predicate, expected",
    [
        (f"(VB use) (, ,) (VB copy) (, ,) (CC or) (VB sell) {SOFTWARE}", "use", "use the Software"),
        (f"(VB use) (, ,) (VB copy) (CC or) (VB sell) {SOFTWARE}", "sell", "sell the Software"),
        (
            f"(VB hand) (PRT (RP over)) (CC or) (RB else) (VB give) (PRT (RP up)) {SOFTWARE}",
            "hand",
            "hand over the Software",
        ),
        (
            f"(VP (VB use)) (, ,) (VP (VB copy)) (CC or) (VP (VB sell) {SOFTWARE})",
            "copy",
            "copy the Software",
        ),
        (f"(VP (VB stop)) (CC or) (VP (VB sell) {SOFTWARE})", "stop", "stop"),
        (
            f"(VP (VB use) (NP (PRP it))) (CC or) (VP (VB sell) {SOFTWARE}) (ADVP (RB now))",
            "use",
            "use it now",
        ),
    ],
)
def test_one_conjunct_takes_the_place_of_its_list(target, listing, predicate, expected):
    found = texts("conjunct", target(LISTED.format(listing), predicate))
    assert found == [f"You shall not {expected} ."]


def test_a_chain_of_infinitives_keeps_its_first_verb(target):
    chain = "(S (NP (NNP Ann)) (VP (VBD vowed) (S (VP (TO to) (VP (VB try) {})))) (. .))"
    sentence = chain.format("(S (VP (TO to) (VP (VB sing))))")
    assert texts("chain", target(sentence, "sing")) == ["Ann vowed to sing ."]
    assert texts("chain", target(sentence, "try")) == []


@pytest.mark.parametrize(
    "relative, construction, expected",
    [
        ("(SBAR (WHNP (WP who)) (S (VP (VBD paid))))", "relative clause", ["the man paid ."]),
        ("(SBAR (S (NP (PRP I)) (VP (VBD paid))))", "relative clause", ["I paid the man ."]),
        (
            "(SBAR (WHNP (WDT that)) (S (NP (PRP I)) (VP (VBD paid) (PP (IN for)))))",
            "relative clause",
            ["I paid for the man ."],
        ),
        ("(VP (VBN paid) (ADVP (RB well)))", "reduced relative", ["the man was paid well ."]),
        ("(SBAR (WHNP (WP$ whose) (NN son)) (S (VP (VBD paid))))", "relative clause", []),
    ],
)
def test_a_relative_clause_gets_its_noun_back(target, relative, construction, expected):
    paid = target(SAW.format(f"(NP (NP (DT the) (NN man)) {relative})"), "paid")
    assert (paid.construction, texts("relative", paid)) == (construction, expected)


@pytest.mark.parametrize(
    "brackets, construction",
    [
        ("(S (NP (PRP I)) (VP (MD may) (VP (VB x))))", "main clause"),
        (
            "(S (NP (PRP I)) (VP (VB say) (SBAR (S (NN it) (VP (VB x))))))",
            "subordinate clause",
        ),
        ("(S (NP (PRP I)) (VP (VB try) (S (VP (TO to) (VP (VB x))))))", "infinitive"),
        ("(S (S (VP (VBG x))) (NP (PRP I)) (VP (VB sit)))", "participle"),
        ("(S (VP (VB sit) (CC or) (VB x)))", "list of verbs"),
        ("(S (VP (VP (VB sit)) (CC or) (VP (VB x))))", "coordinated verb phrase"),
        ("(SQ (MD May) (NP (PRP I)) (VP (VB x)))", "question or inversion"),
        ("(NP (DT the) (NN x))", "noun"),
    ],
)
def test_constructions(target, brackets, construction):
    assert target(brackets, "x").construction == construction


def test_a_head_stands_for_its_noun_phrase(target):
    cat = "(NP (NP (DT a) (NN cat)) (PP (IN on) (NP (DT the) (JJ red) (NN mat))))"
    (variant,) = variants("heads", target(SAW.format(cat), "saw"))
    assert variant.words == ("We", "saw", "the", "cat", ".")
    assert variant.origins[2:4] == ((2, 8), (2, 8))


def test_a_window_ignores_the_tree(target):
    sentence = flat("a b c d e f g h i ran j k l m n o p q r", "ran")
    assert texts("window", target(sentence, "ran")) == ["d e f g h i ran j k l m n o p q"]
    assert texts("window", target(flat("a ran b", "ran"), "ran")) == []
