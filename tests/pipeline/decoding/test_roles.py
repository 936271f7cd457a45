import itertools
import multiprocessing
import random
import subprocess
import sys

import pytest

from spacy_ssprpn.pipeline.labeller import ilp as roles
from spacy_ssprpn.pipeline.labeller.ilp import decode_frame
from spacy_ssprpn.structures.frames import ScoredFrame

LABELS = ["ARG0", "ARG1", "ARG2", "ARGM-TMP", "R-ARG0", "C-ARG1"]
PREDICATE = 3


def random_frame(chance, size=5, length=8, choices=LABELS):
    spans = {}
    for _ in range(size):
        start = chance.randrange(length)
        weights = [chance.random() ** 2 for _ in range(3)]
        shares = [weight / sum(weights) for weight in weights]
        labels = chance.sample(choices, 2)
        spans[start, start + chance.randint(1, 2)] = dict(zip(labels, shares, strict=False))
    return ScoredFrame(PREDICATE, "go.01", spans)


def is_legal(chosen):
    words = [PREDICATE, *(word for start, end in chosen for word in range(start, end))]
    labels = list(chosen.values())
    first_arg1 = min((span for span in chosen if chosen[span] == "ARG1"), default=(99, 99))
    return (
        len(words) == len(set(words))
        and labels.count("ARG0") <= 1
        and labels.count("ARG1") <= 1
        and "ARG2" not in labels
        and ("R-ARG0" not in labels or "ARG0" in labels)
        and all(first_arg1 < span for span in chosen if chosen[span] == "C-ARG1")
    )


def expected_right(scored, chosen):
    return sum(
        labels[chosen[span]] if span in chosen else 1 - sum(labels.values())
        for span, labels in scored.spans.items()
    )


@pytest.mark.parametrize("seed", range(150))
def test_the_solution_equals_brute_force(seed):
    scored = random_frame(random.Random(seed))
    assignments = (
        {span: label for span, label in zip(scored.spans, labels, strict=True) if label}
        for labels in itertools.product(*([None, *found] for found in scored.spans.values()))
    )
    best = max(expected_right(scored, chosen) for chosen in assignments if is_legal(chosen))
    chosen = {a[:2]: a.label for a in decode_frame(scored, {"ARG0", "ARG1"}).arguments}
    assert is_legal(chosen)
    assert expected_right(scored, chosen) == pytest.approx(best, abs=1e-3)


def test_a_valid_free_choice_skips_the_solver(monkeypatch):
    monkeypatch.delattr(roles, "_solve")
    spans = {(0, 1): {"ARG0": 0.9}, (0, 2): {"ARG0": 0.1}, (4, 6): {"C-V": 0.8}}
    frame = decode_frame(ScoredFrame(PREDICATE, "go.01", spans))
    assert frame.arguments == ((0, 1, "ARG0", 0.9),)
    assert frame.particles == (4, 5)


def test_a_doubtful_role_is_chosen_to_license_a_sure_reference():
    spans = {(0, 2): {"ARG0": 0.4}, (2, 3): {"R-ARG0": 0.99}}
    frame = decode_frame(ScoredFrame(PREDICATE, "go.01", spans))
    assert [argument.label for argument in frame.arguments] == ["ARG0", "R-ARG0"]


def crowded_frame(seed):
    choices = [*LABELS, "ARG3", "R-ARG1", "C-ARG0", "R-ARGM-TMP", "C-ARGM-TMP", "C-V"]
    return random_frame(random.Random(seed), 16, 20, choices)


def test_the_search_alone_equals_cp_sat(monkeypatch):
    frames = [crowded_frame(seed) for seed in range(200)]
    with monkeypatch.context() as patch:
        patch.setattr(roles, "MAX_SEARCH_STEPS", 0)
        solved = [decode_frame(frame) for frame in frames]
    monkeypatch.delattr(roles, "_solve")
    assert [decode_frame(frame) for frame in frames] == solved


def test_a_tie_is_left_to_cp_sat(monkeypatch):
    tie = ScoredFrame(PREDICATE, "go.01", {(0, 1): {"ARG0": 1.0}, (1, 2): {"ARG0": 1.0}})
    found = decode_frame(tie)
    monkeypatch.setattr(roles, "MAX_SEARCH_STEPS", 0)
    assert len(found.arguments) == 1 and found == decode_frame(tie)


def test_a_large_frame_is_solved_without_loading_or_tools_here():
    program = """
import sys
from spacy_ssprpn.pipeline.labeller import ilp as roles
from spacy_ssprpn.structures.frames import ScoredFrame
del roles.reduce  # the search must give up before its end
spans = {(k, k + 1): {f"ARG{k % 7}": 0.6 + k / 10_000} for k in range(1, 701)}
frame = roles.decode_frame(ScoredFrame(0, "go.01", spans))
print([argument.start for argument in frame.arguments], "ortools" in sys.modules)
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == (f"{list(range(694, 701))} False\n", "")


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_forked_workers_get_their_own_answers(monkeypatch):
    monkeypatch.setattr(roles, "MAX_SEARCH_STEPS", 0)
    frames = [crowded_frame(seed) for seed in range(12)]
    expected = [decode_frame(frame) for frame in frames]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(decode_frame, frames) == expected
    assert decode_frame(frames[0]) == expected[0]


def test_a_bar_takes_the_place_of_null():
    spans = {(0, 1): {"ARG0": 0.45}, (2, 3): {"ARG1": 0.35, "ARG2": 0.34}, (3, 4): {"ARG0": 0.42}}
    scored = ScoredFrame(1, "x.01", spans)
    assert decode_frame(scored).arguments == ((2, 3, "ARG1", 0.35),)
    assert decode_frame(scored, bar=0.4).arguments == ((0, 1, "ARG0", 0.45),)
