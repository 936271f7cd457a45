import random
from dataclasses import replace

import pytest

from spacy_ssprpn.errors import AnnotationError
from spacy_ssprpn.scoring import baselines
from spacy_ssprpn.scoring.brackets import (
    evalb,
    evalb_by_sentence,
    sentence_f1,
    tag_accuracy,
    without_punctuation,
)
from spacy_ssprpn.scoring.counts import Counts
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Bracket, Tree


def parsed(tags, *brackets):
    tags = tuple(tags.split())
    brackets = (Bracket(start, end, "".join(label) or "X") for start, end, *label in brackets)
    return Sentence(tags, Tree(tags, tuple(brackets)))


def test_counts():
    counts = Counts(1, 1, 2) + Counts(1, 3, 6)
    assert (counts.precision, counts.recall, counts.f1) == (0.5, 0.25, pytest.approx(1 / 3))
    assert (Counts().precision, Counts().recall, Counts().f1) == (0, 0, 0)


def test_evalb_deletes_punctuation_by_gold_tags():
    gold = parsed("N V .", (0, 3, "S"), (0, 1, "NP"), (1, 2, "VP"))
    predicted = parsed(", V N", (0, 3, "S"), (0, 1, "NP"), (1, 3, "VP"), (2, 3, "NP"))
    assert evalb([gold], [predicted]) == Counts(3, 3, 3)
    assert tag_accuracy([gold], [predicted]) == pytest.approx(1 / 3)


def test_evalb_keeps_round_brackets():
    assert evalb([parsed("N -RRB-", (0, 2))], [parsed("N -RRB-", (0, 1))]) == Counts(0, 1, 1)


def test_evalb_labels_are_a_multiset_with_prt_as_advp():
    gold = parsed("N R", (0, 1, "NP"), (0, 1, "NP"), (1, 2, "PRT"))
    predicted = parsed("N R", (0, 1, "NP"), (0, 1, "S"), (0, 1, "S"), (1, 2, "ADVP"))
    assert evalb_by_sentence([gold, gold], [predicted, gold]) == [Counts(2, 4, 3), Counts(3, 3, 3)]


def test_sentence_f1_is_a_mean_over_sentences_of_two_words_or_more():
    gold = [parsed("N ."), parsed(". ."), parsed("N V ."), parsed("N V N"), parsed("N V N", (1, 3))]
    score = sentence_f1(gold, baselines.right_branching(gold))
    assert score.values == (1, 0, 1)
    assert score.f1 == pytest.approx(2 / 3)


def test_predictions_may_cover_all_words_or_leave_out_punctuation():
    gold = parsed("D N , V N .", (0, 6), (0, 6), (0, 2), (3, 5), (4, 5))
    assert without_punctuation(gold) == parsed("D N V N", (0, 4), (0, 4), (0, 2), (2, 4), (3, 4))
    whole = parsed("X X X X X X", (0, 6), (0, 5), (0, 4), (0, 3), (0, 2))
    bare = parsed("X X X X", (0, 4), (0, 3), (0, 2))
    assert sentence_f1([gold, gold], [whole, bare]).values == (0.5, 0.5)


def test_binarised_gold_branches_right():
    gold = [parsed("D J J N", (0, 4))]
    assert sentence_f1(gold, baselines.right_branching(gold), binarised=True).f1 == 1
    assert sentence_f1(gold, baselines.left_branching(gold), binarised=True).f1 == 0


def binary_trees(start, end):
    if end - start == 1:
        return [set()]
    return [
        {(start, end)} | left | right
        for split in range(start + 1, end)
        for left in binary_trees(start, split)
        for right in binary_trees(split, end)
    ]


@pytest.mark.parametrize("length", range(2, 7))
def test_baselines_against_every_binary_tree(length):
    generator = random.Random(length)
    words = ("w",) * length
    extent_sets = binary_trees(0, length)
    every = [Sentence(words, Tree.unlabelled(length, extents)) for extents in extent_sets]
    for _ in range(10):
        kept = [each for each in sorted(generator.choice(extent_sets)) if generator.random() < 0.6]
        gold = [Sentence(words, Tree.unlabelled(length, kept))]
        best = max(sentence_f1(gold * len(every), every).values)
        assert sentence_f1(gold, baselines.best_binary(gold)).f1 == best
    assert set(baselines.random_branching(gold * 2000)) == set(every)
    assert {*baselines.left_branching(gold), *baselines.right_branching(gold)} <= set(every)


@pytest.mark.parametrize(
    ("side", "extents"),
    [("right", {(0, 3), (1, 3), (3, 6), (3, 5)}), ("left", {(0, 2), (0, 3), (3, 5), (0, 5)})],
)
def test_the_baseline_is_cut_at_punctuation_but_not_at_a_hyphen_or_currency_sign(side, extents):
    words = ("well", "-", "known", "men", ",", "paid", "$", "5", ";", "then", ".")
    tags = ("RB", "HYPH", "VBN", "NNS", ",", "VBD", "$", "CD", ":", "RB", ".")
    (found,) = baselines.cut_at_punctuation([Sentence(words, Tree(tags, ()))], side)
    assert set(found.tree.chains()) == extents | {(0, 6)}


@pytest.mark.parametrize("score", [evalb, sentence_f1, tag_accuracy])
def test_misaligned_input_is_refused(score):
    gold = parsed("N V N")
    with pytest.raises(AnnotationError, match="sentence 2: the predicted sentences ran out"):
        score([gold, gold], [gold])
    with pytest.raises(AnnotationError, match="3 words and its prediction has 2"):
        score([gold], [parsed("N V")])
    with pytest.raises(AnnotationError, match="no tree"):
        score([gold], [replace(gold, tree=None)])


@pytest.mark.parametrize(
    "tag, mark", [("PU", "。"), ("$.", "."), ("grm", "„"), ("PUN", "%"), ("Z", "…")]
)
def test_punctuation_is_known_in_any_tag_set(tag, mark):
    def sentence(end):
        brackets = (Bracket(0, 4, "S"), Bracket(1, end, "VP"))
        return [Sentence(("a", "b", "c", mark), Tree(("N", "V", "N", tag), brackets))]

    assert evalb(sentence(3), sentence(4)).f1 == sentence_f1(sentence(3), sentence(4)).f1 == 1
    assert evalb(sentence(3), sentence(2)).f1 == 0.5


@pytest.mark.parametrize("tag, mark", [("POS", "'"), ("SYM", "/"), ("-LSB-", "["), ("HYPH", "-")])
def test_evalb_still_counts_the_marks_that_penn_tags_as_words(tag, mark):
    gold, found = (
        [Sentence(("a", mark), Tree(("NN", tag), (Bracket(0, end, "NP"),)))] for end in (1, 2)
    )
    assert evalb(gold, found).f1 == 0
