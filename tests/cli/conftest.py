import json
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from typer.testing import CliRunner

from spacy_ssprpn.annotations.corpus import write_corpus
from spacy_ssprpn.cli import build_app

WIDTH = 32


@pytest.fixture(scope="session")
def run():
    def invoke(*arguments, **overrides):
        settings = [f"--{key}={json.dumps(value)}" for key, value in overrides.items()]
        words = [*map(str, arguments), *settings]
        result = CliRunner().invoke(build_app(), words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return invoke


@pytest.fixture(scope="session")
def configs():
    return Path(__file__).parents[2] / "configs"


@pytest.fixture(scope="session")
def corpus(toy_treebank, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "toy.spacy"
    write_corpus(path, [toy_treebank[:2], toy_treebank[2:]])
    return path


@pytest.fixture(scope="session")
def tiny_bert(toy_treebank, tmp_path_factory):
    """A random one-layer BERT in the hub's layout, with its weights in two shards."""
    folder = tmp_path_factory.mktemp("bert")
    words = sorted({word for sentence in toy_treebank for word in sentence.words})
    pieces = {piece: k for k, piece in enumerate(["[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])}
    tokenizer = Tokenizer(models.WordLevel(pieces, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(str(folder / "tokenizer.json"))
    sizes = {"hidden_size": WIDTH, "intermediate_size": WIDTH, "max_position_embeddings": 200}
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    counts = {"vocab_size": len(pieces), "num_attention_heads": 2, "num_hidden_layers": 1}
    (folder / "config.json").write_text(json.dumps(config | sizes | counts))

    torch.manual_seed(0)
    rows = {"word": len(pieces), "position": 200, "token_type": 2}
    embeddings = {
        f"embeddings.{k}_embeddings.weight": torch.randn(n, WIDTH) for k, n in rows.items()
    }
    layer, rest = "encoder.layer.0", {}
    for name in ("query", "key", "value"):
        rest[f"{layer}.attention.self.{name}.weight"] = 0.1 * torch.randn(WIDTH, WIDTH)
    for name in ("attention.output", "intermediate", "output"):
        rest[f"{layer}.{name}.dense.weight"] = 0.1 * torch.randn(WIDTH, WIDTH)
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        rest[f"{name}.LayerNorm.weight"] = torch.ones(WIDTH)
    rest |= {name.replace("weight", "bias"): torch.zeros(WIDTH) for name in rest}
    shards = {f"model-0000{k}-of-00002.safetensors": s for k, s in enumerate((embeddings, rest), 1)}
    for name, shard in shards.items():
        save_file(shard, folder / name)
    index = {"weight_map": {key: name for name, shard in shards.items() for key in shard}}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    return folder


@pytest.fixture(scope="session")
def tiny_settings(tiny_bert, corpus):
    """Overrides that shrink a config with a parser and a labeller on one transformer."""
    encoder = {"name": str(tiny_bert), "word_dropout": 0.0, "dropout": 0.0, "rate_scale": 0.3}
    return {
        **{f"components.ss_prpn_parser.encoder.{key}": value for key, value in encoder.items()},
        "initialize.components.ss_prpn_parser.width": 32,
        "initialize.components.role_labeller.width": 16,
        "paths.train": str(corpus),
        "paths.dev": "",
        "paths.extra": "",
        "paths.frame_files": "",
        "schedule.epochs": 100,
        "schedule.rate": 0.015,
        "schedule.dropout_scale": 0.0,
    }


@pytest.fixture(scope="session")
def teacher(run, configs, tiny_settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher")
    run("train", configs / "english.cfg", "-o", folder, **tiny_settings)
    return folder
