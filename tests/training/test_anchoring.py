import copy

import torch

from spacy_ssprpn.pipeline.encoders.transformer import TransformerEncoder
from spacy_ssprpn.pipeline.labeller.model import Labeller
from spacy_ssprpn.pipeline.models import bundled
from spacy_ssprpn.pipeline.models.optimiser import hasten_rows
from spacy_ssprpn.pipeline.parser.model import Parser
from spacy_ssprpn.training.finetuning.anchoring import drawn_back, lower_layers_fixed


def test_how_far_each_weight_moves(toy_treebank):
    settings = bundled.load_labeller().encoder.settings()
    shape = settings["shape"] | {"width": 16, "inner_width": 16, "heads": 2, "depth": 2}
    encoder = TransformerEncoder(shape, settings["tokenizer"])
    models = [kind.create(encoder, toy_treebank, width=16) for kind in (Parser, Labeller)]
    both = torch.nn.ModuleList(models)
    start, new_rows = copy.deepcopy(both.state_dict()), {models[0].head.tags: 2}
    with lower_layers_fixed(models), drawn_back(models, 0.25, new_rows), hasten_rows(new_rows, 3):
        for parameter in both.parameters():
            parameter.data += parameter.requires_grad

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
    assert encoder.positions.weight.requires_grad and not encoder.pieces.weight.requires_grad
