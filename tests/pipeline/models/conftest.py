import pytest
import torch

from spacy_ssprpn.pipeline.encoders.recurrent import LstmEncoder
from spacy_ssprpn.pipeline.encoders.vocabulary import frequent_words
from spacy_ssprpn.pipeline.labeller.model import Labeller
from spacy_ssprpn.pipeline.parser.model import Parser
from spacy_ssprpn.training.loop import Schedule
from spacy_ssprpn.training.sources import cycled
from spacy_ssprpn.training.supervised import train_models


@pytest.fixture(scope="session")
def overfitted(toy_treebank):
    """A parser and a labeller on one encoder that have learnt the toy treebank by heart."""
    torch.manual_seed(0)
    words = frequent_words([sentence.words for sentence in toy_treebank], 100, 1)
    encoder = LstmEncoder(words, 32, 32, depth=1, dropout=0, word_dropout=0)
    parser = Parser.create(encoder, toy_treebank, width=32, dropout=0)
    labeller = Labeller.create(encoder, toy_treebank, width=16, dropout=0)
    train_models([parser, labeller], [cycled(toy_treebank)], Schedule(120, 0.02, bfloat16=False))
    return parser, labeller
