from collections import Counter

import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_ssprpn.scoring.baselines import right_branching
from spacy_ssprpn.scoring.brackets import sentence_f1
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import pre_order
from spacy_ssprpn.unsupervised.fitting.batches import Rows
from spacy_ssprpn.unsupervised.student.substitution import substituted
from spacy_ssprpn.unsupervised.student.training import interleave


def rules(sentence):
    tree = sentence.tree
    parents = [None if k is None else tree.brackets[k].label for k in tree.parents()]
    return {(parent, b.label) for parent, b in zip(parents, tree.brackets, strict=True)}


@given(st.integers(0, 20))
def test_substitution_makes_new_trees_of_the_same_grammar(toy_treebank, seed):
    made = substituted(toy_treebank, 15, seed)
    assert len({sentence.words for sentence in [*made, *toy_treebank]}) == 15 + len(toy_treebank)
    known = set().union(*map(rules, toy_treebank))
    tagged = {pair for s in toy_treebank for pair in zip(s.words, s.tree.tags, strict=True)}
    for sentence in made:
        assert sentence.tree.brackets == pre_order(sentence.tree.brackets)
        assert sentence.tree.brackets[0][:2] == (0, len(sentence))
        assert rules(sentence) <= known
        assert set(zip(sentence.words, sentence.tree.tags, strict=True)) <= tagged


def test_substitution_ends_when_there_is_nothing_to_swap(toy_treebank):
    assert substituted(toy_treebank[-1:], 10, 0) == []


def test_few_supervised_batches_are_repeated_up_to_their_share():
    unlabelled, supervised = [Rows(5, k) for k in range(40)], [Rows(None, 0), Rows(None, 1)]
    batches = interleave(unlabelled, lambda turn: supervised, 0.2, (0,))
    assert Counter(batches) == dict.fromkeys(unlabelled, 1) | dict.fromkeys(supervised, 5)
    assert set(supervised) & set(batches[:25])


def test_raw_text_alone_gives_a_parser_that_beats_right_branching(smoke, tmp_path, toy_language):
    training = ["epochs=6", "rate=0.02", "batch_size=16"]
    settings = [
        "text.max_length=12",
        "teachers.prpn.copies=0",
        "teachers.boundary.copies=0",
        "teachers.pcfg.kind.nonterminals=8",
        *(f"teachers.pcfg.kind.training.{setting}" for setting in training),
        *(f"student.training.{setting}" for setting in training),
    ]
    run = smoke(tmp_path)
    run("train-teachers", settings=settings)
    run("self-train", "-o", tmp_path / "model", settings=settings)
    parser, gold = spacy.load(tmp_path / "model").get_pipe("ss_prpn_parser"), toy_language[170:]
    words = [sentence.words for sentence in gold]
    parsed = list(map(Sentence, words, parser.network.parse(words)))
    assert sentence_f1(gold, parsed).f1 > sentence_f1(gold, right_branching(gold)).f1 + 0.1
