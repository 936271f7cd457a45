import torch

from spacy_ssprpn.pipeline.components.weights import Weights
from spacy_ssprpn.pipeline.encoders.transformer import TransformerEncoder
from spacy_ssprpn.pipeline.parser.model import Parser
from spacy_ssprpn.training.pruning import Pruning, prune


def test_the_heads_and_units_that_do_nothing_are_the_ones_to_go(toy_treebank):
    torch.manual_seed(0)
    settings = Weights(Parser).get().encoder.settings()
    sizes = {"width": 16, "attention_width": 16, "inner_width": 12, "heads": 4, "depth": 2}
    whole = TransformerEncoder(settings["shape"] | sizes, settings["tokenizer"])
    with torch.no_grad():
        for index, layer in enumerate(whole.layers):
            layer.attention_output.weight[:, 4 * index : 4 * index + 4] = 0
            layer.contract.weight[:, index::3] = 0
    parser, words = Parser.create(whole, toy_treebank), [s.words for s in toy_treebank]
    prune([parser], Pruning(heads=3, units=8, matching_steps=0), toy_treebank, 100)
    assert parser.encoder.shape.attention_width == 12
    torch.testing.assert_close(parser.encoder.eval()(words), whole.eval()(words))
