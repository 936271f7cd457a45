from dataclasses import replace

import pytest

from spacy_ssprpn.errors import AnnotationError
from spacy_ssprpn.scoring.counts import Counts
from spacy_ssprpn.scoring.roles import (
    roles_by_sentence,
    roleset_accuracy,
    score_frame,
    score_predicates,
    score_roles,
)
from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Tree

TAGS = ("NN", "VBD", "NN", "VBG", "NN")


def frame(predicate, *arguments, roleset="go.01"):
    return Frame(predicate, roleset, tuple(Argument(*each) for each in arguments))


def labelled(*frames):
    return Sentence(TAGS, Tree(TAGS, ()), frames)


@pytest.mark.parametrize(
    "gold, predicted, counts",
    [
        ([(0, 1, "A")], [(0, 1, "A", 0.3)], (1, 1, 1)),
        ([(0, 1, "A")], [(0, 1, "B")], (0, 1, 1)),
        ([(0, 1, "A")], [(0, 2, "A")], (0, 1, 1)),
        ([(0, 1, "A"), (3, 4, "C-A")], [(3, 4, "C-A"), (0, 1, "A")], (1, 1, 1)),
        ([(0, 1, "A"), (3, 4, "C-A")], [(0, 1, "A")], (0, 1, 1)),
        ([(0, 2, "A")], [(0, 1, "A"), (1, 2, "C-A")], (0, 1, 1)),
        ([(0, 1, "A")], [(0, 1, "C-A")], (1, 1, 1)),
        ([(0, 1, "A")], [(0, 1, "A"), (2, 3, "A"), (4, 5, "C-A")], (1, 2, 1)),
        ([(0, 1, "A"), (1, 2, "R-A")], [(1, 2, "R-A")], (1, 1, 2)),
        ([], [(0, 1, "C-V")], (0, 0, 0)),
    ],
)
def test_whole_arguments(gold, predicted, counts):
    assert score_frame(frame(9, *gold), frame(9, *predicted)) == Counts(*counts)


GOLD = labelled(frame(1, (0, 1, "ARG0")), frame(2, (0, 1, "ARG0"), (3, 5, "ARG1")))
PREDICTED = labelled(frame(1, (0, 1, "ARG0")), frame(3, (4, 5, "ARG1")), frame(4, (2, 3, "ARG1")))


@pytest.mark.parametrize(
    "end_to_end, verbs_only, counts",
    [
        (False, False, (1, 1, 3)),
        (True, False, (1, 3, 3)),
        (False, True, (1, 1, 1)),
        (True, True, (1, 2, 1)),
    ],
)
def test_extra_and_missed_predicates(end_to_end, verbs_only, counts):
    untagged = replace(PREDICTED, tree=None)
    assert score_roles([GOLD], [untagged], end_to_end, verbs_only) == Counts(*counts)


def test_extra_predicates_are_free_where_gold_marks_only_some():
    gold = [GOLD, replace(GOLD, all_predicates=False)]
    counts = roles_by_sentence(gold, [PREDICTED] * 2, end_to_end=True)
    assert counts == [Counts(1, 3, 3), Counts(1, 1, 3)]


def test_predicates_and_rolesets():
    assert score_predicates([GOLD], [PREDICTED]) == Counts(1, 3, 2)
    assert score_predicates([GOLD], [PREDICTED], verbs_only=True) == Counts(1, 2, 1)
    assert roleset_accuracy([GOLD], [PREDICTED]) == 0.5
    assert roleset_accuracy([GOLD], [labelled(frame(1, roleset="go.02"))]) == 0


def test_missing_annotation_is_refused():
    with pytest.raises(AnnotationError, match="no gold frames"):
        score_roles([Sentence(TAGS)], [PREDICTED])
    with pytest.raises(AnnotationError, match="no tree"):
        score_roles([replace(GOLD, tree=None)], [PREDICTED], verbs_only=True)
