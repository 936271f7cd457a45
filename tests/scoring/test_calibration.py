import math
import random

import pytest

from spacy_ssprpn.scoring.brackets import score_functions
from spacy_ssprpn.scoring.calibration import calibration_error, fit_calibration, outcomes
from spacy_ssprpn.scoring.counts import Counts
from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Bracket, Tree


def sigmoid(value):
    return 1 / (1 + math.exp(-value))


def test_the_error_is_the_weighted_gap_in_each_bin():
    found = [(0.95, True), (0.95, False), (0.25, True), (0.25, False), (0.25, False)]
    assert calibration_error(found) == pytest.approx((2 * 0.45 + 3 * (1 / 3 - 0.25)) / 5)


def test_fitting_recovers_how_overconfident_a_model_is():
    chance = random.Random(0)
    logits = [chance.uniform(-2, 8) for _ in range(8000)]
    found = [(sigmoid(x), chance.random() < sigmoid(0.5 * x - 0.3)) for x in logits]
    assert fit_calibration(found) == pytest.approx((0.5, -0.3), abs=0.06)


def test_only_predicates_that_gold_has_are_judged():
    right, wrong = Argument(0, 1, "ARG0", 0.9), Argument(2, 3, "ARG1", 0.6)
    gold = Sentence(tuple("abc"), frames=(Frame(1, "b.01", (right,)),))
    frames = (Frame(1, "b.02", (right, wrong)), Frame(2, "c.01", (right,)))
    assert outcomes([gold], [Sentence(gold.words, frames=frames)]) == [(0.9, True), (0.6, False)]


def test_function_tags_count_on_matched_brackets_only():
    def sentence(last, functions):
        brackets = (Bracket(0, 2, "S"), Bracket(0, 1, "NP"), Bracket(1, 2, last))
        return Sentence(("a", "b"), Tree(("X", "X"), brackets, functions))

    gold = sentence("PP", ((), ("SBJ", "TTL"), ("LOC",)))
    predicted = sentence("ADVP", (("IMP",), ("SBJ",), ("LOC",)))
    assert score_functions([gold], [predicted]) == Counts(correct=1, predicted=2, gold=2)
