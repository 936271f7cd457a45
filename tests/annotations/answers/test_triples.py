import pytest

ACME, MILL = "(NP Acme/NNP)", "(NP the/DT mill/NN)"
ROLES = {"ARG0": "Acme", "ARG1": "the mill"}


def triples(doc):
    return [(each.subject, each.relation, each.object) for each in doc._.triples]


def test_a_verb_brings_its_auxiliaries_and_preposition(build):
    doc = build(
        f"(S (NP Today/NN) {ACME} (VP ca/MD n't/RB (VP bid/VB (PP for/IN {MILL}))) ./.)",
        ("bid", "bid.01", {"ARGM-TMP": "Today", "ARG0": "Acme", "ARG1": "for the mill"}),
    )
    (triple,) = doc._.triples
    assert str(triple) == "(Acme; can't bid for; the mill)"
    assert [span.text for span in triple.object_spans] == ["the mill"]
    assert triple.qualifiers == triple.to_dict()["qualifiers"] == {"time": "Today"}
    assert triple.subject_spans == [doc[1:2]] and triple.relation_spans[0].start == 2
    assert (triple.score, triple.asserted, triple.event) == (0.95, True, doc._.events[0])
    assert doc[:]._.triples == [triple] and doc[2:]._.triples == []


def test_nothing_says_that_a_failed_deal_happened(build):
    doc = build(
        f"(S {ACME} (VP failed/VBD (S (VP to/TO (VP buy/VB {MILL})))))",
        ("failed", "fail.01", {"ARG1": "Acme", "ARG2": "to buy the mill"}),
        ("buy", "buy.01", ROLES),
    )
    assert triples(doc) == [("Acme", "failed to buy", "the mill")]


@pytest.mark.parametrize(("verb", "stances"), [("denied", []), ("said", [False]), ("knew", [True])])
def test_a_clause_under_a_verb(build, verb, stances):
    doc = build(
        f"(S (NP Ann/NNP) (VP {verb}/VBD (SBAR (S {ACME} (VP bought/VBD {MILL})))))",
        ("bought", "buy.01", ROLES),
    )
    assert [triple.asserted for triple in doc._.triples] == stances


def test_an_implied_negation_is_spelt_out(build):
    doc = build(
        f"(S {ACME} (VP left/VBD (PP without/IN (S (VP buying/VBG {MILL})))))",
        ("buying", "buy.01", ROLES),
    )
    assert triples(doc) == [("Acme", "not buying", "the mill")]


@pytest.mark.parametrize(
    ("joiner", "verb", "subjects"),
    [
        ("and", "want", ["Acme", "Zeta"]),
        ("or", "want", ["Acme or Zeta"]),
        ("and", "share", ["Acme and Zeta"]),
    ],
)
def test_conjunctions_split_where_each_part_holds(build, joiner, verb, subjects):
    doc = build(
        f"(S (NP {ACME} {joiner}/CC (NP Zeta/NNP)) (VP {verb}/VBP {MILL}))",
        (verb, f"{verb}.01", {"ARG0": f"Acme {joiner} Zeta", "ARG1": "the mill"}),
    )
    assert triples(doc) == [(subject, verb, "the mill") for subject in subjects]


@pytest.mark.parametrize(
    ("tree", "found"),
    [
        ("(NP (NP Ann/NNP) ,/, (NP the/DT mayor/NN))", [("Ann", "is", "the mayor")]),
        ("(NP (NP the/DT mayor/NN) ,/, (NP Ann/NNP))", [("Ann", "is", "the mayor")]),
        ("(NP President/NNP Lee/NNP)", [("Lee", "is", "President")]),
        ("(NP (NP Lyon/NNP) ,/, (NP France/NNP))", [("Lyon", "is in", "France")]),
        ("(NP (NP Acme/NNP) (PP in/IN (NP Ohio/NNP)))", [("Acme", "is in", "Ohio")]),
        ("(NP (NP Ann/NNP) ,/, (NP the/DT mayor/NN) and/CC (NP I/PRP))", []),
        ("(NP (NP Acme/NNP) ,/, (NP Inc./NNP))", []),
        ("(NP (NP May/NNP 3/CD) ,/, (NP 1990/CD))", []),
    ],
)
def test_noun_phrases(build, tree, found):
    assert triples(build(tree)) == found


def test_an_apposition_is_left_out_of_the_subject(build):
    doc = build(
        f"(S (NP {ACME} ,/, (NP a/DT firm/NN) ,/,) (VP bought/VBD {MILL}))",
        ("bought", "buy.01", {**ROLES, "ARG0": "Acme , a firm ,"}),
    )
    assert triples(doc) == [("Acme", "is", "a firm"), ("Acme", "bought", "the mill")]


def test_a_noun_s_event(build):
    doc = build(
        f"(NP (NP (NP Acme/NNP 's/POS) purchase/NN) (PP of/IN {MILL}))",
        ("purchase", "purchase.01", {"ARG0": "Acme 's", "ARG1": "of the mill"}),
    )
    assert triples(doc) == [("Acme", "purchase of", "the mill")]
