import pytest

from spacy_ssprpn.adut.bases import BioLabeller, CombinedLabeller
from spacy_ssprpn.adut.dependencies import tree_from_dependencies
from spacy_ssprpn.adut.engine import MAX_SENTENCE_WORDS, Adut
from spacy_ssprpn.adut.explanation import Explainer
from spacy_ssprpn.adut.guards import AdutError
from spacy_ssprpn.adut.protocol import Base
from spacy_ssprpn.adut.transformations import registry
from spacy_ssprpn.adut.variants import Variant
from spacy_ssprpn.structures.frames import Query
from spacy_ssprpn.structures.lexicon.lookups import bundled_lexicon
from spacy_ssprpn.structures.spelling import Spelling
from spacy_ssprpn.structures.trees import Tree

GAZED = "Scotty gazed at ugly gray slums ."
LOOKED = GAZED.replace("gazed", "looked")
SLIDE = {
    GAZED: {1: {(2, 6): {"ARG1": 0.3, "ARGM-LOC": 0.4}}},
    LOOKED: {1: {(2, 6): {"ARG1": 0.6, "ARGM-LOC": 0.1}}},
}


@registry.register("test_prefixes")
def prefixes(target):
    return [target.rewritten(range(end)) for end in (6, 5, 4)]


@registry.register("test_gibberish")
def gibberish(target):
    yield target.replaced({2: "qzx"})


@registry.register("test_raises")
def raises(target):
    raise KeyError("oops")


@registry.register("test_misaligned")
def misaligned(target):
    yield Variant(("a", "b"), ((1, 2), (40, 41)))


def poll(adut, words, *trees):
    return adut.poll([Query(words)], lambda indices: [trees])[0]


def labels(adut, words, *trees):
    (frame,) = adut.label([Query(words)], lambda indices: [trees])[0]
    return [argument[:3] for argument in frame.arguments]


def explain(adut, words, tree):
    return Explainer(adut, Spelling(words), Query(words, (1,)), lambda _: [[tree]], False).explain(
        1
    )


def never(indices):
    raise AssertionError("no tree is needed")


def test_a_variant_overturns_the_base(engine, scripted, scotty):
    assert labels(engine(scripted(SLIDE), []), *scotty) == [(2, 6, "ARGM-LOC")]
    assert labels(engine(scripted(SLIDE), ["predicate"]), *scotty) == [(2, 6, "ARG1")]


def test_the_explanation_names_what_changed_the_answer(engine, scripted, scotty):
    adut = engine(scripted(SLIDE), ["predicate", "phrases"])
    explanation = explain(adut, *scotty)
    assert [(c.added, c.argument.label, c.causes) for c in explanation.changes] == [
        (False, "ARGM-LOC", ("predicate",)),
        (True, "ARG1", ("predicate",)),
    ]
    assert f"{LOOKED}\n    [ARG1 0.60: at ugly gray slums]" in str(explanation)


def learned(scripted, profile, offset, **settings):
    """An engine whose gate passes `predicate` in a main clause if `offset` is over 0."""
    tuning = {
        "transformations": ["predicate"],
        "min_doubt": 0.1,
        "gate": {"predicate": {"slopes": [], "offsets": {"main clause": offset}}},
        "pooling": {"weights": {"predicate": {"": 0.1, "main clause": 2.0}}, "bar": 0.4},
    }
    return Adut(scripted(SLIDE), bundled_lexicon(), profile.with_tables(tuning=tuning), **settings)


def test_log_odds_are_pooled_with_the_weight_for_the_construction(scripted, profile, scotty):
    ((frame,),) = learned(scripted, profile, 1).label([Query(scotty[0])], lambda _: [[scotty[1]]])
    role, place = ((a * b**2) ** (1 / 3) / 0.3 for a, b in ((0.3, 0.6), (0.4, 0.1)))
    assert frame.arguments == ((2, 6, "ARG1", pytest.approx(role / (1 + role + place), abs=0.01)),)


def test_a_closed_gate_builds_nothing_and_min_doubt_opens_it(scripted, profile, scotty):
    adut = learned(scripted, profile, -1)
    adut.transformations["predicate"] = raises
    assert "the gate" in explain(adut, *scotty).outcome
    assert labels(learned(scripted, profile, -1, min_doubt=0.1), *scotty) == [(2, 6, "ARG1")]


def test_a_transformation_that_was_not_fitted_passes_with_weight_1(scripted, profile, scotty):
    adut = learned(scripted, profile, -1, transformations=["predicate", "phrases"])
    attempts = explain(adut, *scotty).attempts
    assert [(each.transformation, each.weight) for each in attempts] == [("phrases", 1)]


@pytest.mark.parametrize("wrap", [lambda base: base, lambda base: CombinedLabeller([base, base])])
def test_a_base_has_the_last_word_and_may_know_more_roles(engine, scripted, scotty, wrap):
    class Knowing(scripted, Base):
        name = "knowing"

        def is_undescribed(self, roleset):
            return True

        def finish(self, query, frames):
            return tuple(frame.moved(lambda at: at + 1) for frame in frames)

    base = Knowing({GAZED: {1: {(2, 6): {"ARG4": 0.6, "ARG1": 0.3}}}})
    assert labels(engine(wrap(base), []), *scotty) == [(3, 7, "ARG4")]


def test_a_role_that_the_verb_lacks_is_refused(engine, scripted, scotty):
    base = scripted({GAZED: {1: {(2, 6): {"ARG4": 0.6, "ARG1": 0.3}}}})
    assert labels(engine(base, []), *scotty) == [(2, 6, "ARG1")]


@pytest.mark.parametrize("length, probability", [(7, 0.99), (MAX_SENTENCE_WORDS + 1, 0.6)])
def test_sure_frames_and_huge_sentences_cost_nothing(engine, scripted, length, probability):
    words = ("gazed",) * length
    base = scripted({" ".join(words): {1: {(2, 6): {"ARG1": probability}}}})
    ((frame,),) = engine(base, ["predicate"]).label([Query(words)], never)
    assert len(base.calls) == 1 and frame.arguments[0].score == probability


def test_predicates_share_variants_up_to_the_cap(engine, scripted, scotty):
    unsure = {(2, 3): {"ARG1": 0.5}}
    base = scripted({GAZED: {0: unsure, 1: unsure}})
    polls = poll(engine(base, ["test_prefixes"], max_variants=2, filtered=False), *scotty)
    assert base.calls[1:] == [[Query(scotty[0][:6], (0, 1)), Query(scotty[0][:5], (0, 1))]]
    assert ("test_prefixes", scotty[0][:4], "past max_variants") in polls[1].passed_over


@pytest.mark.parametrize("filtered, calls", [(True, 1), (False, 2)])
def test_the_filter_stops_a_less_likely_sentence(engine, scripted, scotty, filtered, calls):
    base = scripted(SLIDE)
    poll(engine(base, ["test_gibberish"], filtered=filtered), *scotty)
    assert len(base.calls) == calls


def test_analyses_share_a_transformations_weight(engine, scripted, scotty):
    words, tree = scotty
    base = scripted({GAZED: {1: {(2, 4): {"ARG1": 0.6}}}})
    (found,) = poll(engine(base, ["phrases"]), words, tree, tree, Tree(tree.tags, ()))
    assert [([*vote.spans], vote.share) for vote in found.votes] == [
        ([(2, 6)], pytest.approx(2 / 3)),
        ([(2, 3), (3, 4)], pytest.approx(1 / 3)),
    ]


@pytest.mark.parametrize("name", ["test_raises", "test_misaligned"])
def test_a_failing_transformation_is_named_with_the_sentence(engine, scripted, scotty, name):
    with pytest.raises(AdutError, match=f"{name}.*{GAZED}"):
        poll(engine(scripted(SLIDE), [name]), *scotty)


def test_a_failing_base_is_named_with_the_sentence(engine, scripted, scotty):
    class Fussy(scripted):
        def label(self, queries):
            if any("looked" in query.words for query in queries):
                raise RuntimeError("no")
            return super().label(queries)

    with pytest.raises(AdutError, match=f"Fussy.*{LOOKED}.*variant of.*{GAZED}") as caught:
        poll(engine(Fussy(SLIDE), ["test_prefixes", "predicate"]), *scotty)
    assert isinstance(caught.value.__cause__, RuntimeError)


def test_a_span_outside_the_sentence_is_the_bases_fault(engine, scripted, scotty):
    with pytest.raises(AdutError, match=r"ScriptedBase.*\(2, 9\)"):
        poll(engine(scripted({GAZED: {1: {(2, 9): {"ARG1": 1.0}}}}), []), *scotty)


def test_bio_tags_become_spans():
    tags = ["I-ARG0", "B-V", "I-V", "B-ARG1", "I-ARG1", "I-ARG2", "O"]
    base = BioLabeller(lambda words: {"verbs": [{"tags": tags}, {"tags": ["O"] * 7}]})
    words = ("Ann", "gave", "up", "the", "cat", "today", ".")
    (frame,), nothing = base.label([Query(words), Query(words, (4,))])
    assert (frame.predicate, frame.roleset, nothing) == (1, "give.XX", [])
    assert frame.spans == {
        (0, 1): {"ARG0": 1},
        (2, 3): {"C-V": 1},
        (3, 5): {"ARG1": 1},
        (5, 6): {"ARG2": 1},
    }


def test_variants_outvote_a_black_box(engine, scotty):
    def tagger(words):
        role = "ARGM-LOC" if "gazed" in words else "ARG1"
        return [["B-ARG0", "B-V", f"B-{role}", *[f"I-{role}"] * (len(words) - 4), "O"]]

    adut = engine(BioLabeller(tagger), ["predicate"], filtered=False)
    assert labels(adut, *scotty) == [(0, 1, "ARG0"), (2, 6, "ARG1")]


@pytest.mark.parametrize("tags, problem", [(["B-V"], "1 tags"), (["V"] * 7, "not a BIO tag")])
def test_bad_bio_tags(engine, scotty, tags, problem):
    with pytest.raises(AdutError, match=problem):
        poll(engine(BioLabeller(lambda words: [tags]), []), *scotty)


def test_combined_bases_average_on_the_first_ones_predicates(scripted, scotty):
    second = scripted({GAZED: {1: SLIDE[LOOKED][1], 5: {}}})
    ((frame,),) = CombinedLabeller([scripted(SLIDE), second]).label([Query(scotty[0])])
    assert frame.spans[2, 6] == pytest.approx({"ARG1": 0.45, "ARGM-LOC": 0.25})


def test_phrases_from_a_dependency_parse():
    # the cats , which slept , ate in peace
    tree = tree_from_dependencies(
        [1, 6, 1, 4, 1, 1, 6, 6, 7],
        ["det", "nsubj", "punct", "nsubj", "relcl", "punct", "ROOT", "prep", "pobj"],
        ["DT", "NNS", ",", "WDT", "VBD", ",", "VBD", "IN", "NN"],
    )
    assert tree.brackets == (
        *((0, 9, "S"), (0, 6, "NP"), (0, 2, "NP"), (3, 5, "S"), (3, 4, "WHNP")),
        *((7, 9, "PP"), (8, 9, "NP")),
    )
