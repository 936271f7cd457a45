from dataclasses import replace

import pytest
import torch

from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.pipeline.encoders.convolution import ConvolutionEncoder
from spacy_ssprpn.pipeline.models.batching import MAX_WINDOW_WORDS, length_batches, windows
from spacy_ssprpn.pipeline.parser.model import Parser
from spacy_ssprpn.structures.trees import Tree, right_binarise
from spacy_ssprpn.training.loop import Schedule
from spacy_ssprpn.training.sources import cycled
from spacy_ssprpn.training.supervised import train_models


@pytest.mark.parametrize("decoder", ["chart", "gap", "latent_unbiased"])
def test_it_learns_flat_phrases_unary_chains_and_tags(overfitted, toy_treebank, decoder):
    trees = overfitted[0].parse([sentence.words for sentence in toy_treebank], decoder)
    assert trees == [sentence.tree for sentence in toy_treebank]


def test_unlabelled_trees_train_a_parser_of_binary_x_nodes(toy_treebank):
    sentence = toy_treebank[0]
    tree = Tree.unlabelled(6, right_binarise(6, sentence.tree.chains()))
    sentences = [replace(sentence, tree=tree)]
    torch.manual_seed(0)
    encoder = ConvolutionEncoder([word.lower() for word in sentence.words], 8, 16, dropout=0)
    parser = Parser.create(encoder, sentences, decoder="gap", span_weight=0, dropout=0)
    train_models([parser], [cycled(sentences)], Schedule(60, 0.03, bfloat16=False))
    assert parser.labels == ("X",)
    assert parser.parse([sentence.words]) == [tree]
    with pytest.raises(SettingError, match="span_weight"):
        parser.parse([sentence.words], "chart")


def test_a_long_sentence_is_one_tree_over_all_its_words(overfitted):
    (tree,) = overfitted[0].parse([("the", "cat", "slept", ";") * 100])
    assert len(tree) == 400
    assert tree.brackets[0][:2] == (0, 400)
    assert tree.parents().count(None) == 1


def test_windows_end_at_the_strongest_punctuation():
    words = ["word"] * 400
    words[100], words[140] = ";", ","
    assert windows(words) == [(0, 101), (101, 101 + MAX_WINDOW_WORDS), (261, 400)]


def test_batches_keep_to_the_budget_with_padding():
    assert list(length_batches([5, 30, 1, 5, 4], budget=15)) == [[2, 4, 0], [3], [1]]
