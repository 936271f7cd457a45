import json

import pytest
from spacy.tokens import Doc, Span

from spacy_ssprpn.annotations.plain_data import write_spelling
from spacy_ssprpn.annotations.sentences import marked_sentences

HE, IT = "(NP he/PRP)", "(NP it/PRP)"
SOLD = f"(S {HE} (VP sold/VBD {IT}))"
TO_SELL = f"(S (VP to/TO (VP sell/VB {IT})))"
SELLING = f"(S (VP selling/VBG {IT}))"


def sale(build, tree):
    """The event of the one form of "sell" in the tree."""
    word = next(word for word in ("selling", "sells", "sell", "sold") if f"{word}/" in tree)
    return build(tree, (word, "sell.01", {"ARG1": "it"}))._.events[0]


@pytest.mark.parametrize(
    ("tree", "negated", "modal"),
    [
        (SOLD, False, None),
        (f"(S {HE} (VP ca/MD n't/RB (VP sell/VB {IT})))", True, "can"),
        (f"(S {HE} (VP wo/MD n't/RB (VP buy/VB or/CC sell/VB {IT})))", True, "will"),
        (f"(S (NP No/DT party/NN) (VP may/MD (VP sell/VB {IT})))", True, "may"),
        (f"(S (NP Nobody/NN) (VP sold/VBD {IT}))", True, None),
        (f"(S (NP Nobody/NN) (VP tried/VBD {TO_SELL}))", False, None),
        (f"(SINV (PP In/IN (NP no/DT event/NN)) shall/MD {HE} (VP sell/VB {IT}))", True, "shall"),
        (f"(S {HE} (VP sold/VBD {IT} (PP at/IN (NP no/DT cost/NN))))", False, None),
        (f"(S (NP (QP No/RB fewer/JJR than/IN ten/CD)) (VP sold/VBD {IT}))", False, None),
        (f"(S {HE} (VP left/VBD (PP without/IN {SELLING})))", True, None),
        (
            f"(S {HE} (VP (CONJP not/RB only/RB) (VP sold/VBD {IT}) but/CC (VP left/VBD)))",
            False,
            None,
        ),
        (f"(S {HE} (ADVP no/RB longer/RBR) (VP sells/VBZ {IT}))", True, None),
        (f"(S {HE} (VP (VP did/VBD not/RB (VP go/VB)) but/CC (VP sold/VBD {IT})))", False, None),
        (f"(S {HE} (VP neither/CC (VP sold/VBD {IT}) nor/CC (VP left/VBD)))", True, None),
        (f"(S {HE} (VP does/VBZ not/RB (VP have/VB {TO_SELL})))", True, "have to"),
    ],
)
def test_negation_and_modals(build, tree, negated, modal):
    event = sale(build, tree)
    assert (event.negated, event.modal, event.lemma) == (negated, modal, "sell")


@pytest.mark.parametrize(
    ("tree", "asserted"),
    [
        (f"(S {HE} (VP failed/VBD {TO_SELL}))", False),
        (f"(S {HE} (VP did/VBD not/RB (VP fail/VB {TO_SELL})))", True),
        (f"(S {HE} (VP managed/VBD {TO_SELL}))", True),
        (f"(S {HE} (VP never/RB managed/VBD {TO_SELL}))", False),
        (f"(S {HE} (VP might/MD (VP manage/VB {TO_SELL})))", False),
        (f"(S {HE} (VP hopes/VBZ (S (VP to/TO (VP manage/VB {TO_SELL})))))", False),
        (f"(S {HE} (VP denied/VBD {SELLING}))", False),
        (f"(S (NP Ann/NNP) (VP said/VBD (SBAR {SOLD})))", False),
        (f"(S (NP Ann/NNP) (VP did/VBD not/RB (VP know/VB (SBAR that/IN {SOLD}))))", True),
        (f"(S (NP That/DT) (VP is/VBZ (ADJP unlikely/JJ) (SBAR that/IN {SOLD})))", False),
        (f"(S (SBAR If/IN {SOLD}) (NP we/PRP) (VP lose/VBP))", False),
        (f"(S (SBAR Unless/IN (S (NP we/PRP) (VP pay/VBP))) {HE} (VP sells/VBZ {IT}))", False),
        (f"(S (NP We/PRP) (VP left/VBD (SBAR because/IN {SOLD})))", True),
        (f"(SQ Did/VBD {HE} (VP sell/VB {IT}) ?/.)", False),
        (f"(S (VP sell/VB {IT}))", False),
        (f"(SQ Is/VBZ (NP (NP Al/NNP) (SBAR (WHNP who/WP) (S (VP sold/VBD {IT})))) here/RB)", True),
        (f"(S {HE} (VP was/VBD (VP accused/VBN (PP of/IN {SELLING}))))", False),
        (f"(S {HE} (VP left/VBD (PP after/IN {SELLING})))", True),
        (f"(S {HE} (ADVP allegedly/RB) (VP sold/VBD {IT}))", False),
    ],
)
def test_what_is_asserted(build, tree, asserted):
    event = sale(build, tree)
    assert event.asserted is event.factual is asserted


@pytest.fixture
def purchase(build):
    return build(
        """(S (NP (NP The/DT mill/NN) (SBAR (WHNP that/WDT) (S (VP burned/VBD)))) (VP was/VBD
        (VP bought/VBN (PP by/IN (NP Acme/NNP Steel/NNP)) (PP in/IN (NP May/NNP)))) ./.)""",
        ("burned", "burn.01", {"ARG1": "The mill", "R-ARG1": "that"}),
        ("was", "be.01", {"ARG1": "The mill that burned"}),
        ("mill", "mill.01", {}),
        (
            "bought",
            "buy.01",
            {"ARG1": "The mill that burned", "ARG0": "by Acme Steel", "ARGM-TMP": "in May"},
        ),
    )


def test_roles_by_label_and_name(purchase):
    burned, bought = purchase._.events
    assert (bought.lemma, bought.passive, burned.passive) == ("buy", True, False)
    assert (burned.parent, bought.parent) == (bought, None)
    buyer = bought["buyer"]
    assert buyer == bought["ARG0"] == bought.get("arg0") == bought["Agent"] == bought.arguments[1]
    assert (buyer.name, buyer.head.text, buyer.content.text) == ("buyer", "Steel", "Acme Steel")
    assert str(bought["time"]) == "in May"
    assert bought.get("seller") is None and "seller" not in bought
    assert list(burned) == ["ARG1"] and burned["R-ARG1"].text == "The mill"
    with pytest.raises(KeyError, match=r"ARG0 \(buyer\)"):
        bought["seller"]
    assert purchase[4:]._.events == [bought]


def test_entities_and_json(purchase):
    assert purchase._.events[1]["buyer"].entities == []
    purchase.ents = [Span(purchase, 7, 9, "ORG"), Span(purchase, 10, 11, "DATE")]
    event = purchase._.events[1]
    assert event["buyer"].entities == [purchase.ents[0]]
    record = event.to_dict()
    assert json.loads(json.dumps(record)) == record
    head = record["roles"][1]["head"]
    assert purchase.text[head["start"] : head["end"]] == "Steel"


def test_frames_and_arguments_are_values(purchase):
    copy = Doc(purchase.vocab).from_bytes(purchase.to_bytes())
    for name in ("frames", "events", "triples"):
        ours, theirs = getattr(purchase._, name), getattr(copy._, name)
        assert ours == theirs and len({*ours, *theirs}) == len(ours) > 0
    assert len({a for doc in (purchase, copy) for a in doc._.frames[3].arguments}) == 3


def test_pieces_are_joined_and_a_lone_pronoun_resolved(build):
    said = build(
        "(S (NP Prices/NNS) (PRN ,/, (S (NP he/PRP) (VP said/VBD)) ,/,) (VP rose/VBD))",
        ("said", "say.01", {"ARG1": "Prices", "ARG0": "he", "C-ARG1": "rose"}),
        ("rose", "rise.01", {"ARG1": "Prices"}),
    )._.events
    assert said[0]["ARG1"].text == "Prices rose" and len(said[0]["ARG1"].pieces) == 2
    assert not said[1].asserted and said[1].parent == said[0]
    (fell,) = build(
        "(NP (NP a/DT tree/NN) ,/, (SBAR (WHNP which/WDT) (S (VP fell/VBD))))",
        ("fell", "fall.01", {"ARG1": "which"}),
    )._.events
    assert fell["ARG1"].text == "a tree"


def test_a_noun_takes_its_light_verb_s_place(build):
    doc = build(
        f"(S {HE} (VP will/MD not/RB (VP make/VB (NP an/DT offer/NN))))",
        ("make", "make.LV", {"ARGM-PRR": "offer"}),
        ("offer", "offer.01", {"ARG0": "he", "ARGM-LVB": "make"}),
    )
    (event,) = doc._.events
    assert (event.lemma, event.negated, event.modal) == ("offer", True, "will")
    assert [str(triple) for triple in doc._.triples] == ["(he; will not make; an offer)"]


def test_a_split_verb_has_its_whole_lemma(build):
    doc = build(
        "(S (NP We/PRP) (VP re/VBD -/HYPH elected/VBD (NP her/PRP)))",
        ("elected", "reelect.01", {"ARG0": "We", "ARG1": "her"}),
    )
    assert doc._.events[0].lemma == "re-elect"
    assert doc._.triples[0].relation == "re-elected"


def test_parents_never_form_a_cycle(build):
    first, second = build(
        "(NP (NP a/DT choice/NN) (VP regretted/VBN))",
        ("choice", "choose.01", {"ARGM-ADJ": "regretted"}),
        ("regretted", "regret.01", {"ARG1": "a choice"}),
    )._.events
    assert (first.parent, second.parent).count(None) == 1


def test_a_word_that_respelling_emptied_is_harmless(build):
    doc = build(f"(S {HE} (VP sold/VBD (NP i/PRP t/PRP)))", ("sold", "sell.01", {"ARG1": "i t"}))
    write_spelling(marked_sentences(doc[:])[0], ("he", "sold", "it", ""))
    assert doc._.events[0].factual and len(doc._.triples) == 1
