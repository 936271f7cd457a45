"""Events and triples of raw text, with the bundled weights. The cases are model-labelled."""

import pytest
from spacy.tokens import Doc

import spacy_ssprpn
from spacy_ssprpn.annotations.plain_data import write_frames, write_tree
from spacy_ssprpn.annotations.sentences import marked_sentences
from spacy_ssprpn.errors import AnnotationError
from spacy_ssprpn.structures.trees import Tree

LONG_LIST = ", ".join(
    f"the {age} {kind} in {state}"
    for age in ("old", "new", "red", "big")
    for kind in ("mill", "farm", "shop", "yard", "dock")
    for state in ("Ohio", "Utah")
)


@pytest.fixture(scope="module")
def nlp():
    return spacy_ssprpn.load(device="cpu")


def event(doc, word):
    return next(each for each in doc._.events if each.predicate.text == word)


def triples(doc):
    return [str(each)[1:-1] for each in doc._.triples]


@pytest.mark.parametrize(
    ("text", "word", "subject", "modal", "negated"),
    [
        ("The hirer shall not:\n(a) paint the hall; or\n(b) move it.", "move", "hirer", "shall", 1),
        ("Staff must never:\nAccept gifts.\nShare passwords.", "Share", "Staff", "must", 1),
        ("Users must not: Upload viruses. Post spam.", "Post", "Users", "must", 1),
        ("Neither party shall:\n\n1. assign it;\n\n2. hire staff.", "hire", "party", "shall", 1),
        (
            "The firm shall:\n(a) ensure that:\n(i) it is insured; and\n(ii) it is safe.\n"
            "(b) keep records.",
            *("keep", "firm", "shall", 0),
        ),
        (
            "Buyers will not (and will not allow others to) resell it.",
            "resell",
            "Buyers",
            "will",
            1,
        ),
        ("Last year the club:\n- bought a bus\n- won the cup", "won", "club", None, 0),
    ],
)
def test_an_item_takes_its_stem(nlp, text, word, subject, modal, negated):
    doc = nlp(text)
    found = event(doc, word)
    assert (found["ARG0"].head.text, found.modal, found.negated) == (subject, modal, negated)
    assert found.factual is (modal is None)
    assert [each for sentence in doc.sents for each in sentence._.events] == doc._.events
    assert [each for sentence in doc.sents for each in sentence._.triples] == doc._.triples


def test_a_list_ends(nlp):
    doc = nlp("You must not:\n- feed the goats\n- climb the fence\n\nThe zoo opened in May.")
    assert triples(doc) == [
        "You; must not feed; the goats",
        "You; must not climb; the fence",
        "The zoo; opened in; May",
    ]


@pytest.mark.parametrize(
    ("text", "word", "source"),
    [
        ('"We lost the deal. The bank closed our account," the owner said.', "lost", "the owner"),
        ("“No,” said Tom. “Mary broke the vase. She hid the pieces.”", "hid", "Tom"),
        ("According to the police, the driver fled.", "fled", "the police"),
        ("Prices, the analyst said, rose in May.", "rose", "the analyst"),
        ("Witnesses told us that soldiers tried to burn it.", "burn", "Witnesses"),
        ('It rained. "The bridge fell. We fired the engineer."', "fired", None),
        ("Governor: Hackers stole the files.", "stole", "Governor"),
        ("Okafor: We closed the mine.", "closed", "Okafor"),
        ("Okafor: Rivals closed the mine.", "closed", None),
        ("As the owner puts it, the bank ruined the shop.", "ruined", "the owner"),
        ("In the words of one critic, the firm wasted years.", "wasted", "one critic"),
    ],
)
def test_reported_events_have_a_source(nlp, text, word, source):
    found = event(nlp(text), word)
    assert not found.asserted and (found.source and found.source.text) == source
    assert (found.to_dict()["source"] or {}).get("text") == source


@pytest.mark.parametrize(
    ("text", "word", "factual"),
    [
        ('Lee said, "It fell. Nobody checked it." The council met on Monday.', "met", True),
        ("Not far from the town, they built a mill.", "built", True),
        ("No one other than Ann saw the thief.", "saw", True),
        ("He never drank and lived to ninety.", "lived", True),
        ("Note: The nurse changed the dose.", "changed", True),
        ("Friday: Workers cleared the track.", "cleared", True),
        ("As the owner said, the bank ruined the shop.", "said", True),
        ("As I said, the bank ruined the shop.", "ruined", True),
        ("As she told the story, the children fell asleep.", "fell", True),
        ("Norfield's purchase of the quarry fell apart.", "purchase", False),
        ("The transfer of the funds did not take place.", "transfer", False),
        ("Norfield's purchase of the quarry angered the town.", "purchase", True),
        ("Norfield is selling the quarry, pending a vote.", "selling", False),
        ("The club suspended him pending a hearing.", "suspended", True),
        ("He resigned or was fired.", "resigned", False),
        ("Smoked in the last year: No", "Smoked", False),
        ("The story that he sold the farm amused us.", "sold", False),
        (f"If Acme buys {LONG_LIST}, the town loses its income.", "loses", False),
        (f"Acme buys {LONG_LIST}, unless the board objects.", "buys", False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_factual(nlp, text, word, factual):
    assert event(nlp(text), word).factual is factual


def test_conditions_reach_events_and_triples(nlp):
    doc = nlp("Unless you cancel, we renew the plan and charge your card.")
    assert event(doc, "charge").condition.text == "Unless you cancel"
    assert event(doc, "cancel").condition is None
    assert [(t.qualifiers, t.asserted) for t in doc._.triples] == [
        ({"condition": "Unless you cancel"}, False)
    ] * 2


def test_a_governing_verb_shares_its_roles(nlp):
    assert event(nlp("On Monday, Ann began to paint it."), "paint")["time"].text == "On Monday"
    assert "time" not in event(nlp("On Monday, Ann promised to paint it."), "paint")
    assert event(nlp("Before leaving the office, Al locked it."), "leaving")["ARG0"].text == "Al"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            "Ann sold a boat to Bob in May.",
            ["Ann; sold; a boat", "Ann; sold a boat to; Bob", "Ann; sold a boat in; May"],
        ),
        ("Ann gave Bob a book.", ["Ann; gave Bob; a book"]),
        ("Ann did not sell the boat to Bob.", ["Ann; did not sell the boat to; Bob"]),
        (
            "It is the only mill in Ohio.",
            ["It; is; the only mill in Ohio", "It; is the only mill in; Ohio"],
        ),
        ("We never sold tea or wine.", ["We; never sold; tea", "We; never sold; wine"]),
        ("Bosnia and Herzegovina exports wood.", ["Bosnia and Herzegovina; exports; wood"]),
        ("Copper and tin form bronze.", ["Copper and tin; form; bronze"]),
        ("Ann ordered fish and Bob steak.", ["Ann; ordered; fish"]),
        ("The glass shattered and cut his hand.", ["The glass; cut; his hand"]),
        (
            "Acme has ten plants, two of which make steel.",
            ["Acme; has; ten plants", "two of ten plants; make; steel"],
        ),
    ],
)
def test_each_triple_is_one_true_fact(nlp, text, wanted):
    assert triples(nlp(text)) == wanted


def test_a_saved_doc_needs_no_model(nlp):
    doc = nlp('Tenants shall not:\n- keep pets\n\nAnn said, "I left. Bob stayed home."')
    copy = Doc(doc.vocab).from_bytes(doc.to_bytes())
    assert [each.to_dict() for each in copy._.events] == [each.to_dict() for each in doc._.events]


def test_a_participle_after_a_comma_describes_its_noun(nlp):
    found = triples(nlp("Rosa bought a violin from a dealer, made by Stradivari."))
    assert [each for each in found if "made" in each] == ["a violin; made by; Stradivari"]


def test_what_is_remembered_follows_the_doc(nlp):
    doc = nlp(f"Acme buys {LONG_LIST}.")
    events, (sentence,) = doc._.events, marked_sentences(doc[:])
    assert [doc[k : k + 3]._.head.text for k in (2, 8)] == ["mill", "mill"]
    write_frames(sentence, [])
    assert events and not doc._.events
    write_tree(sentence, Tree.unlabelled(len(sentence), []))
    with pytest.raises(AnnotationError):
        _ = doc[2:5]._.head


def test_numbered_cases_of_a_rule_are_no_facts(nlp):
    doc = nlp("This won't apply to data that: (i) was public; (ii) you knew; (iii) you developed.")
    assert doc._.events and not any(each.factual for each in doc._.events)


@pytest.mark.parametrize(
    ("text", "word", "factual"),
    [
        ("Contract signed - No", "signed", False),
        ("Suspect arrested:\nNo", "arrested", False),
        ("Injury reported: No", "reported", False),
        ("Documents attached: [no]", "attached", False),
        ("Samples collected: Yes", "collected", True),
        ("The senator said: No.", "said", True),
        ("Cover is void where:\n- the owner raced the car\n- the driver lied", "raced", False),
        ("Either of these counts as fraud:\n- A member forges a receipt.", "forges", False),
        ("The suit makes two allegations:\n- Reed forged the will.\n- He lied.", "forged", False),
        ("The inquiry made two findings:\n- The crew ignored the alarm.", "ignored", True),
        ("”We sold the mill. We paid the debt,” Berg said.", "sold", False),
        ("„We won the vote,“ said Novak. The court met on Friday.", "met", True),
        ("The firm hid and/or destroyed the records.", "destroyed", False),
        ("Per the agreement, Acme paid the fee.", "paid", True),
    ],
)
def test_layout_and_marks_decide_what_is_factual(nlp, text, word, factual):
    assert event(nlp(text), word).factual is factual


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("Per the complaint, Ross forged the deed.", "the complaint"),
        ("In the bank's version, Ross forged the deed.", "the bank"),
        ("Diaz said: “We met Ross.\n\n“He forged the deed.”", "Diaz"),
    ],
)
def test_a_source_is_found_without_a_verb_of_its_own(nlp, text, source):
    found = event(nlp(text), "forged")
    assert not found.factual and found.source.text == source


def test_a_condition_runs_on_through_its_list(nlp):
    condition = "if the tenant:\n(a) misses two payments; or\n(b) damages the flat"
    doc = nlp(f"We may end the lease {condition}.\n\nThe rent is low.")
    found = event(doc, "end")
    assert found.condition.text == found.to_dict()["condition"]["text"] == condition
    assert doc._.triples[0].qualifiers["condition"].endswith("damages the flat")
    assert not event(doc, "damages").asserted and event(doc, "damages").condition is None


def test_a_noun_takes_the_roles_of_the_verb_that_performs_it(nlp):
    found = event(nlp("The police carried out a search of the house on Sunday."), "search")
    assert (found["ARG0"].text, found["time"].text) == ("The police", "on Sunday")
    assert event(nlp("While crossing the road, Al fell."), "crossing")["ARG0"].text == "Al"


def test_a_negation_in_capitals_needs_no_apostrophe(nlp):
    assert event(nlp("THEY DONT ACCEPT CASH."), "ACCEPT").negated


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Acme and Borex paid $5 million.", "Acme and Borex; paid; $5 million"),
        ("He directed Beauty and the Beast.", "He; directed; Beauty and the Beast"),
        ("He wrote ten books, of which two won prizes.", "two of ten books; won; prizes"),
        ("The firm is expected to open a mine.", "The firm; is expected to open; a mine"),
        ("The band toured Spain, Italy, Greece.", "The band; toured; Greece"),
        ("We sell to:\n(i) schools; or\n(ii) dealers.", "We; sell to; dealers"),
    ],
)
def test_a_triple_has_the_right_subject_and_object(nlp, text, wanted):
    assert wanted in triples(nlp(text))
