from dataclasses import replace

import pytest

from spacy_ssprpn.adut.polls import Vote, combine, doubt
from spacy_ssprpn.adut.projection import covered_words, project
from spacy_ssprpn.adut.variants import Variant
from spacy_ssprpn.structures.frames import ScoredFrame

SPAN = (2, 6)
ORIGINAL = ScoredFrame(1, "gaze.01", {SPAN: {"ARG1": 0.3, "ARGM-LOC": 0.4}})


def vote(spans, covered=range(7), weight=1.0):
    return Vote("t", (), spans, frozenset(covered)), weight


def variant(*origins, roles=None):
    return Variant(("w",) * len(origins), origins, roles or {})


def test_the_mean_on_the_papers_slide():
    mean = combine(ORIGINAL, [vote({SPAN: {"ARG1": 0.6, "ARGM-LOC": 0.1}})])
    assert mean.spans[SPAN] == pytest.approx({"ARG1": 0.45, "ARGM-LOC": 0.25})


def test_a_rejection_counts_for_null_and_a_blind_variant_does_not_count():
    assert combine(ORIGINAL, [vote({})]).spans[SPAN]["ARG1"] == pytest.approx(0.15)
    assert combine(ORIGINAL, [vote({}, range(4))]).spans[SPAN]["ARG1"] == pytest.approx(0.3)


def test_the_sentence_itself_rejects_a_span_that_only_a_variant_proposes():
    mean = combine(ORIGINAL, [vote({(0, 1): {"ARG0": 0.8}}, weight=3.0)])
    assert mean.spans[0, 1] == pytest.approx({"ARG0": 0.6})


def test_doubt_is_the_expected_number_of_wrong_decisions():
    spans = {(0, 1): {"ARG0": 0.9}, (2, 3): {"ARG1": 0.2}, (3, 4): {"ARG1": 0.5, "ARG2": 0.4}}
    assert doubt(ScoredFrame(1, "x.01", spans)) == pytest.approx(0.1 + 0.2 + 0.5)


def test_a_span_closes_over_deleted_words_and_sheds_new_ones():
    shortened = variant((0, 1), (1, 2), (2, 3), (5, 6), None)
    assert project(shortened, {(2, 5): {"ARG1": 0.7}, (4, 5): {"ARG2": 1}}, 1) == {
        (2, 6): {"ARG1": 0.7}
    }
    assert covered_words(shortened) == {0, 1, 2, 5}


def test_spans_move_to_whole_phrases_and_add_up():
    by_phrase = replace(variant((0, 1), *[(1, 4)] * 3, *[(4, 7)] * 3), origins_are_arguments=True)
    spans = {(1, 2): {"ARG1": 0.9}, (1, 5): {"ARG1": 0.4, "ARG2": 0.4}}
    assert project(by_phrase, spans, 0) == {
        (1, 4): pytest.approx({"ARG1": 0.8, "ARG2": 0.2}),  # 1.2 and 0.3, scaled to sum to 1
        (4, 7): pytest.approx({"ARG1": 0.1, "ARG2": 0.1}),
    }


def test_words_that_only_moving_brought_together_make_no_span():
    moved = variant((3, 4), (2, 3), (0, 1), (1, 2))
    assert project(moved, {(1, 3): {"ARG1": 1}, (2, 4): {"ARG0": 1}}, 3) == {(0, 2): {"ARG0": 1}}


def test_labels_are_translated_or_dropped():
    renamed = variant((0, 1), (1, 2), roles={"ARG1": "ARG2", "ARG2": None})
    assert project(renamed, {(1, 2): {"ARG1": 0.5, "ARG2": 0.4}}, 0) == {(1, 2): {"ARG2": 0.5}}
