from dataclasses import replace

import numpy as np
import pytest
import spacy
import torch

from scripts.boundaries.examples import PassageReader, commonest_features, make_batch
from scripts.boundaries.fitting import TrainableNetwork, fit_splitter
from scripts.boundaries.layouts import LAYOUTS, lay_out
from scripts.boundaries.material import Material
from scripts.boundaries.score import score_boundaries, segmenter
from spacy_ssprpn.pipeline.sentences.network import FeatureRows, Network
from spacy_ssprpn.pipeline.sentences.tokeniser import make_tokeniser
from spacy_ssprpn.scoring.counts import Counts

TOKENIZER = make_tokeniser(spacy.blank("en"))


@pytest.fixture
def material(toy_treebank):
    fed = toy_treebank[0]
    asked = replace(fed, words=("Bob", "saw", "a", "red", "hen", "?"))
    return Material([([[fed, asked, *toy_treebank]], 1.0)], seed=0)


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.__name__)
def test_each_sentence_of_a_layout_gets_a_start(material, layout):
    reader = PassageReader(TOKENIZER)
    for _ in range(50):
        passage = layout(material)
        assert sum(sum(starts) for _, starts in reader.read(passage)) == len(passage), passage


def test_numpy_agrees_with_torch(material):
    reader = PassageReader(TOKENIZER)
    passages = [lay_out(material) for _ in range(20)] + [["Ann fed the cat.\n"] * 300]
    examples = [example for passage in passages for example in reader.read(passage)]
    features = commonest_features(examples, 200)
    torch.manual_seed(0)
    trainable = TrainableNetwork(len(features), 2).requires_grad_(False)
    batch = make_batch(examples, FeatureRows(features), {})
    states = trainable(torch.from_numpy(batch.spelt), torch.from_numpy(batch.context))
    network = Network(features, {k: v.numpy() for k, v in trainable.state_dict().items()})
    found = np.concatenate([scores[1:] for scores in network.scores([p for p, _ in examples])])
    np.testing.assert_allclose(found, trainable.start(states)[batch.starts >= 0, 0], atol=1e-5)


def test_a_short_run_learns_its_paragraphs(material, toy_treebank):
    paragraph = ["Ann fed the old cat.", "Bob saw a red hen?", "Ann fed the old cat."]
    real = [[f"{text} " for text in paragraph]]
    splitter = fit_splitter(material, real, toy_treebank, TOKENIZER, 45_000, lambda line: None)
    assert score_boundaries(segmenter(splitter), [paragraph]) == Counts(2, 2, 2)
