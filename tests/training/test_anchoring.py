import copy

import torch

from spacy_ssprpn.pipeline.components.weights import Weights
from spacy_ssprpn.pipeline.encoders.transformer import TransformerEncoder
from spacy_ssprpn.pipeline.labeller.model import Labeller
from spacy_ssprpn.pipeline.parser.model import Parser
from spacy_ssprpn.training.finetuning.anchoring import (
    InitialWeights,
    fix_lower_layers,
    raise_rate_of_new_labels,
)


def test_how_far_each_weight_moves(toy_treebank):
    settings = Weights(Labeller).get().encoder.settings()
    shape = settings["shape"] | {"width": 16, "inner_width": 16, "heads": 2, "depth": 2}
    encoder = TransformerEncoder(shape, settings["tokenizer"])
    models = [kind.create(encoder, toy_treebank, width=16) for kind in (Parser, Labeller)]
    both = torch.nn.ModuleList(models)
    start, new_rows = copy.deepcopy(both.state_dict()), {models[0].head.tags: 2}
    fix_lower_layers(models)
    initial = InitialWeights(models, new_rows)
    with raise_rate_of_new_labels(new_rows, 3):
        for parameter in both.parameters():
            parameter.data += parameter.requires_grad
    initial.interpolate(0.25)

    def moves(name):
        change = both.state_dict()[name] - start[name]
        return change.reshape(len(change), -1)[:, 0].round(decimals=3).tolist()

    for name, distance in {
        "0.encoder.positions.weight": 0,
        "0.encoder.layers.0.expand.weight": 0,
        "0.encoder.layers.1.expand.weight": 0.75,  # once, although two models share it
        "1.head.rolesets.query.weight": 0.75,
        "1.head.rolesets.features.weight": 1,
    }.items():
        assert set(moves(name)) == {distance}, name
    assert moves("0.head.tags.weight")[:3] == [0.75, 0.75, 3]
