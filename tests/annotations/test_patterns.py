import random

import nltk
import pytest

from spacy_ssprpn.annotations.patterns import matchers
from spacy_ssprpn.annotations.patterns.patterns import Pattern
from spacy_ssprpn.annotations.patterns.relations import find_relation
from spacy_ssprpn.annotations.patterns.trees import SearchTree
from spacy_ssprpn.annotations.readers.brackets import read_trees
from spacy_ssprpn.errors import PatternError
from spacy_ssprpn.structures.trees import Tree

BANK = """(S (NP-SBJ-TTL (NNP Ann) (CC and) (NNP Bob))
    (VP (VBD had) (VP (VBN paid) (NP (CD 3.50) (NNS dollars))
        (PP-TMP (IN in) (NP (CD 1990))) (ADVP (RB very) (RB very) (RB late)))) (. .))"""
SUBJECT, MONEY, LATE = "Ann and Bob", "3.50 dollars", "very very late"


@pytest.fixture
def find(write):
    def run(pattern, brackets=BANK):
        (sentence,) = read_trees(write(brackets))
        found = Pattern(pattern).matches(sentence.words, sentence.tree)
        return [" ".join(sentence.words[start:end]) for start, end, _ in found]

    return run


@pytest.mark.parametrize(
    "pattern, expected",
    [
        # Labels
        ("NP < CC | NNS", [SUBJECT, MONEY]),
        ("NP < CC|NNS", [SUBJECT, MONEY]),
        ("NP < CC | PRP$", [SUBJECT]),
        ("NP < !CC | NNP", [MONEY, "1990"]),
        ("ADVP | PP < IN", ["in 1990"]),
        ("/SBJ/", [SUBJECT]),
        ("@/SBJ/", []),
        ("/^NP$/ < CC", [SUBJECT]),
        ("@PP|@ADVP", ["in 1990", LATE]),
        ("NP-TTL", [SUBJECT]),
        ("NP-SBJ-TMP", []),
        (r"/^\p{Lu}\p{Ll}/", ["Ann", "Bob"]),
        ("/^[A-Z&&[^AEIOU]]ob$/", ["Bob"]),
        ("NP![</,/|.(VBD<had)]", [MONEY, "1990"]),
        ('CD < "3.50"', ["3.50"]),
        ("CD < 1990", ["1990"]),
        ("NP > (S > _ROOT_)", [SUBJECT]),
        # Relations
        ("NP < CD < NNS | < CC", [SUBJECT, MONEY]),
        ("NP < CC | < CD & > PP", [SUBJECT, "1990"]),
        ("NP [< CC | < CD] & > PP", ["1990"]),
        ("NP (< CC || > PP)", [SUBJECT, "1990"]),
        ("NP ![< CC | > PP]", [MONEY]),
        ("(NP < CD) > PP", ["1990"]),
        ("NP <<<2 dollars", [MONEY]),
        ("PP <<<-1 1990", ["in 1990"]),
        ("ADVP|RB <<< late", [LATE, "late"]),
        ("NP|CC <= CC", [SUBJECT, "and"]),
        ("RB >-2 ADVP", ["very"]),
        ("CD >>: NP", ["1990"]),
        ("NNS .+(PP) ADVP", ["dollars"]),
        ("NNS .+(IN) ADVP", []),
        ("late ,+[RB] NP", ["late"]),
        ("VBN >+/^V/ S", ["paid"]),
        ("NP <... { CD ; NNS }", [MONEY]),
        ("NP <... {NNS; CD}", []),
        ("NP !<... { (CD < 1990) }", [SUBJECT, MONEY]),
        ("ADVP <... { (RB < __=a) ; RB < ~a ; __ }", [LATE]),
        # Heads
        ("NNP ># NP", ["Ann"]),
        ("VBD >># S", ["had"]),
        ("__ <# IN", ["in 1990"]),
        # Names and variables
        ("__=a . ~a !< __", ["very"]),
        ("RB=a $ (RB == =a)", []),
        ("NP <, __=a <- !=a", [SUBJECT, MONEY]),
        ("NP [< CC=a | < NNS=a] : =a < and", [SUBJECT]),
        ("NP ?< NNS=a <- =a", [MONEY]),
        ("NP ?< NNS=a !<- =a", [SUBJECT, "1990"]),
        ("NP < __=a : (=a < Bob)", [SUBJECT]),
        ("/^(.)P/#1%x <, /^(.)/#1%x < NNP|VBN", [SUBJECT, f"paid {MONEY} in 1990 {LATE}"]),
        ("RB < __#1%x $+ (RB < !/(.*)/#1%x)", ["very"]),
        # Whole patterns
        ("NP < CC | PP < IN", [SUBJECT, "in 1990"]),
        ("NP < CC || IN", [SUBJECT, "in"]),
        ("CC : SBAR", []),
    ],
)
def test_what_a_pattern_finds(find, pattern, expected):
    assert find(pattern) == expected


@pytest.mark.parametrize(
    "pattern, cause",
    [
        ("CD < 3.50", "in quotes"),
        ("NN < example.org", "in quotes"),
        ("NN*", "wildcards"),
        ("NN.*", "wildcards"),
        ("^NN", "wildcards"),
        ("NP=a $ VP=a", "An earlier node"),
        ("NP=a < VP=b $ ~a=b", "An earlier node"),
        ("~a $ NP=a", "No earlier node"),
        ("S < NP=a | < ~a", "No earlier node"),
        ("S=a || =a", "No earlier node"),
        ("S !< NP=a", "negated"),
        ("S ![< (NP < DT=a)]", "negated"),
        ("S !?< NP", "only one"),
        ("S < !(NP < DT)", "Expected a label"),
        ("S < ((NP) | (VP))", "Expected \\)"),
        ("/(N)P/#2%x", "no such group"),
        ("/(N)P/#%x", "a group"),
        ("NP <... { DT ; }", "Expected a label"),
        ("NP <... DT", "Expected {"),
        ("S <+ VP", "in brackets"),
        ("S" + " : S" * 60, "nest"),
    ],
)
def test_what_is_refused(pattern, cause):
    with pytest.raises(PatternError, match=cause):
        Pattern(pattern)


def test_the_deepest_pattern_runs(find):
    assert find("__ == (" * 50 + "CC" + ")" * 50) == ["and"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_relations_agree_with_tgrep(write):
    from nltk.tgrep import tgrep_positions

    (sentence,) = read_trees(write(BANK))
    tree = SearchTree(sentence.words, sentence.tree)
    for number, node in enumerate(tree.nodes):
        node.label = f"n{number}"

    def copy(node):
        return nltk.ParentedTree(node.label, [copy(child) for child in node.children])

    theirs = copy(tree.root)
    for operator in "< > << >> <, >, <- >- <2 >-2 <: <<, <<: >>: $ $. $, $.. $,, . .. , ,,".split():
        for target in tree.nodes[::5]:
            (places,) = tgrep_positions(f"* {operator} {target.label}", [theirs])
            ours = [n.label for n in tree.nodes if target in find_relation(operator)(tree, n)]
            assert ours == [theirs[place].label() for place in places], operator


@pytest.mark.parametrize("pattern", ["__ .. (__ .. (__ .. zzz))", "__=a .. (__=b .. (__ .. zzz))"])
def test_a_chain_tests_each_node_once_a_step(monkeypatch, pattern):
    tested = []
    monkeypatch.setattr(matchers, "any_label", lambda tree, node: tested.append(node) or ("",))
    words, tree = ["word"] * 60, Tree.unlabelled(60, [(k, 60) for k in range(59)])
    assert Pattern(pattern).matches(words, tree) == []
    assert len(SearchTree(words, tree).nodes) <= len(tested) <= 3 * len(set(tested))


def test_random_text_is_a_pattern_or_is_refused(find):
    parts = "NP __ /(.)/ #1%x =a ~a < <... <+ $ : ( ) [ ] { } ; | ! ? @ &".split() + [" "] * 6
    chance, found = random.Random(0), 0
    for _ in range(1500):
        try:
            found += bool(find("NP" + "".join(chance.choices(parts, k=chance.randint(1, 5)))))
        except PatternError:
            continue
    assert found > 20


@pytest.mark.parametrize(
    "pattern, meant",
    [
        ("NP-SUBJ", "NP-SBJ"),
        ("S < NP-sbj", "NP-SBJ"),
        ("SBARR < S", "SBAR"),
        ("VP < vbd", "VBD"),
        ("NP|ADJPP", "ADJP"),
        ("dog > NNN", "NN"),
    ],
)
def test_a_label_that_cannot_match_is_refused(pattern, meant):
    with pytest.raises(PatternError, match=f"did you mean {meant}\\?"):
        Pattern(pattern).check_labels()


def test_an_index_is_refused_since_trees_have_none():
    with pytest.raises(PatternError, match="never match NP-SBJ-1"):
        Pattern("NP-SBJ-1").check_labels()


def test_words_and_a_models_own_labels_are_not_refused():
    for pattern in [
        "NNP < NPR",
        "IN < IN|AT|in",
        "S << US",
        "NPR",
        "X-ray",
        'NP < "NPP"',
        "ROOT < S",
        "RB , -LRB-",
    ]:
        assert Pattern(pattern).check_labels() is None
    assert Pattern("GENE < NP-OBJ").check_labels({"GENE", "NP"}, {"OBJ"}) is None
