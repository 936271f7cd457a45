import itertools

import pytest
from spacy.tokens import Doc

from spacy_ssprpn.annotations.plain_data import make_doc
from spacy_ssprpn.errors import AnnotationError, PatternError
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Tree

TREE = """(S (S (NP-SBJ Her/PRP$ dog/NN) (VP has/VBZ (VP eaten/VBN (NP (NP the/DT cake/NN)
    (SBAR (WHNP that/WDT) (S (NP-SBJ I/PRP) (VP baked/VBD))))))) ,/, and/CC
    (S (NP-SBJ I/PRP) (VP want/VBP (S (VP to/TO
    (VP cry/VB LRB/-LRB- loudly/RB RRB/-RRB-))))) ./.)"""
FINITE = "MD|VBZ|VBP|VBD"
CLAUSE = f"""S|SINV|SQ [> ROOT <, (VP <# VB) | <# {FINITE}
    | < (VP [<# {FINITE} | < CC < (VP <# {FINITE})])]"""


@pytest.fixture
def doc(build):
    return build(TREE)


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ("ROOT", 1),
        ("VP > S|SINV|SQ", 4),
        (CLAUSE, 3),
        (f"SBAR < ({CLAUSE})", 1),
        ("S|SBARQ|SINV|SQ > ROOT | [$-- S|SBARQ|SINV|SQ !>> SBAR|VP]", 2),
        ("NP !> NP [<< JJ|POS|PP|S|VBG | << (NP $++ NP !$+ CC)]", 1),
        ("SBAR [<# WHNP | <# (IN < That|that|For|for) | <, S] & [$+ VP | > VP]", 0),
        ("S < (VP <# VBG|TO) $+ VP", 0),
    ],
)
def test_patterns_of_syntactic_complexity(doc, pattern, count):
    assert len(doc._.search(pattern)) == count


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("NP < PRP$", ["Her dog"]),
        ("NP<PRP$ $ VP", ["Her dog"]),
        ("cake > (NN >- NP)", ["cake"]),
        ("/^ea/ >> VP", ["eaten"]),
        ("NP <<# cake", ["the cake that I baked", "the cake"]),
        ("NN >># (NP > VP)", ["cake"]),
        ("@NP <, !PRP|NP", ["Her dog", "the cake"]),
        ("VBN >+(VP) (S <, NP)", ["eaten"]),
        ("VBD >+(VP) (S > S)", []),
        ("NP-SBJ !< PRP", ["Her dog"]),
        ("/-SBJ$/ < NN", ["Her dog"]),
        ('CC $- ","', ["and"]),
        ("RB , -LRB-", ["loudly"]),
        ('RB . (__ < ")")', ["loudly"]),
        ("PRP >>, (S > S)", ["I"]),
        ("NN=a .. (NN !== =a)", ["dog"]),
        ("I=a .. ~a", ["I"]),
        ("NP < __=x <- =x < DT", ["the cake"]),
        ("DT ?$ JJ", ["the"]),
        ("(NP < DT) | (VP <: VBD)", ["the cake", "baked"]),
        ("TO : ROOT << cake", ["to"]),
        ("VP <2 -LRB- <-2 RB <<- -RRB-", ["cry (loudly)"]),
    ],
)
def test_relations_and_descriptions(doc, pattern, found):
    assert [span.text for span in doc._.search(pattern)] == found


def test_each_relation_mirrors_its_converse(doc):
    pairs = (
        "< > << >> <, >, <- >- <: >: <<, >>, <<- >>- <<: >>: <# ># <<# >># $+ $- $++ $-- . , .. ,,"
    )
    operators = pairs.split()
    for down, up in zip(operators[::2], operators[1::2], strict=True):
        found = doc._.search(f"__=a {down} (__ {up} =a)")
        assert found and found == doc._.search(f"__ {down} __")
        assert not doc._.search(f"__=a {down} (__ !{up} =a)")


def test_spans_are_labelled_and_limited_to_the_span(doc):
    assert [(span.label_, span.text) for span in doc[:6]._.search("NP|NN $ VP|DT")] == [
        ("NP", "Her dog"),
        ("NN", "cake"),
    ]


@pytest.mark.parametrize(
    ("pattern", "at"),
    [("NP < (NN", 8), ("NP >>> NN", 3), ("NP NN", 3), ("NP <", 4), ("/a(/", 3), ("S < =x", 5)]
    + [("", 0), ("NP < /NN", 5), ("NP [< NN", 8), ("NP <0 NN", 3), ("(" * 60 + "S", 51)],
)
def test_a_bad_pattern_is_pointed_at(doc, pattern, at):
    with pytest.raises(PatternError) as caught:
        Doc(doc.vocab)._.search(pattern)
    *_, shown, pointer = str(caught.value).split("\n")
    assert (shown[2:], pointer[2:]) == (pattern, " " * at + "^")


def test_any_string_is_a_pattern_or_a_pattern_error(doc):
    outcomes = set()
    for parts in itertools.product(["NP", "<", "(", ")", "|", "!", "=a", "[", " ", "$"], repeat=3):
        try:
            outcomes.add(type(doc[:2]._.search("".join(parts))))
        except PatternError:
            outcomes.add(PatternError)
    assert outcomes == {list, PatternError}


def test_unlabelled_trees_refuse_only_what_needs_labels(doc):
    bare = make_doc(
        doc.vocab, [Sentence(("big", "dogs", "bark"), Tree.unlabelled(3, [(0, 2)]), ())]
    )
    assert [span.text for span in bare._.search("X <<, big <<- dogs")] == ["big dogs"]
    assert [span.text for span in bare._.pieces(9)] == ["big dogs", "bark"]
    for pattern in ("NP", "/^VB/", "X <# X"):
        with pytest.raises(AnnotationError, match="needs labels"):
            bare._.search(pattern)
    for read in (lambda: bare._.events, lambda: bare._.triples, lambda: bare._.clauses):
        with pytest.raises(AnnotationError, match="need labels"):
            read()
    with pytest.raises(AnnotationError, match="need labels"):
        _ = bare[:2]._.head


def test_a_foreign_sentence_matches_nothing(build):
    doc = build("(X Es/FW regnet/FW)")
    assert doc._.search("NP") == doc._.events == doc._.triples == doc._.clauses == []
