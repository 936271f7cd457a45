"""Reads a Hugging Face checkpoint into our transformer."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from ...errors import ModelError
from .base import CASES, Words
from .cutting import cut_vocabulary
from .transformer import TransformerEncoder

# This variable may name a folder with encoders that were downloaded by hand.
FOLDER_VARIABLE = "SPACY_SSPRPN_ENCODERS"
# The commits of the models that our configs name, for a config that gives no revision.
PINNED = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/roberta-large": "722cf37b1afa9454edce342e7895e588b6ff1d59",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/all-MiniLM-L12-v2": "a50ef00143b4d5391434df20ae11632588ac25be",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_SHARD_INDEX = "model.safetensors.index.json"
_SHARDS = "model-*-of-*.safetensors"
# RoBERTa's positions start after its padding index.
_FIRST_POSITION = {"bert": 0, "roberta": 2, "xlm-roberta": 2, "camembert": 2}
_LAYER_PARTS = {
    "attention_output": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
}


def load_pretrained(
    name: str,
    depth: int | None = None,
    revision: str | None = None,
    vocabulary_size: int | None = None,
    sentences: Iterable[Words] = (),
    **settings: Any,
) -> TransformerEncoder:
    """Load the lowest `depth` layers of a folder, or of a hub model at `revision`.

    `vocabulary_size` keeps only that many word pieces, which suit the language of `sentences`.
    """
    folder = pretrained_folder(name, revision)
    try:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8-sig"))
        tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8-sig"))
        weights = _read_weights(folder)
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise ModelError(f"{name}: {error}. An encoder needs {', '.join(_FILES)}.") from error
    if (
        config.get("model_type") not in _FIRST_POSITION
        or config["hidden_act"] != "gelu"
        or config.get("position_embedding_type", "absolute") != "absolute"
    ):
        raise ModelError(
            f"{name} ({config.get('model_type')}) is not a supported encoder. Use one of the "
            f"types {', '.join(_FIRST_POSITION)}, with GELU and absolute positions."
        )
    first_position = _FIRST_POSITION[config["model_type"]]
    depth = min(depth or config["num_hidden_layers"], config["num_hidden_layers"])
    state = _convert(weights, depth, first_position)
    if vocabulary_size:
        tokenizer, kept = cut_vocabulary(tokenizer, sentences, vocabulary_size)
        state["pieces.weight"] = state["pieces.weight"][kept]
    shape = {
        "pieces": len(state["pieces.weight"]),
        "positions": config["max_position_embeddings"] - first_position,
        "width": config["hidden_size"],
        "attention_width": config["hidden_size"],
        "inner_width": config["intermediate_size"],
        "heads": config["num_attention_heads"],
        "depth": depth,
        "norm_epsilon": config["layer_norm_eps"],
    }
    compact = json.dumps(tokenizer, separators=(",", ":"))
    with torch.device("meta"):  # random weights would take seconds to draw
        encoder = TransformerEncoder(shape, compact, **settings)
    state["cases.weight"] = torch.zeros(CASES, encoder.width)
    encoder.load_state_dict({name: value.clone() for name, value in state.items()}, assign=True)
    return encoder


def _read_weights(folder: Path) -> dict[str, Tensor]:
    names = {_FILES[-1]}
    if (folder / _SHARD_INDEX).exists():
        names = set(json.loads((folder / _SHARD_INDEX).read_bytes())["weight_map"].values())
    return {key: value for name in names for key, value in load_file(folder / name).items()}


def pretrained_folder(name: str, revision: str | None) -> Path:
    """Return the folder with an encoder's files, after downloading them if they are not here."""
    short_name, own = Path(name).name, os.environ.get(FOLDER_VARIABLE)
    if Path(name).is_dir():
        return Path(name)
    if own and Path(own, short_name).is_dir():
        return Path(own, short_name)
    from huggingface_hub import snapshot_download

    revision = revision or PINNED.get(name)
    try:
        wanted = [*_FILES, _SHARD_INDEX, _SHARDS]
        return Path(snapshot_download(name, revision=revision, allow_patterns=wanted))
    except Exception as error:  # the hub passes on the errors of whichever client it uses
        raise ModelError(
            f"{name} is not a folder, and could not be fetched from the Hugging Face hub. To do "
            f"without a network, download {', '.join(_FILES)} from "
            f"https://huggingface.co/{name}/tree/{revision or 'main'} into a folder such as "
            f"encoders/{short_name}, and set {FOLDER_VARIABLE}=encoders. The hub said: {error}"
        ) from error


def _convert(weights: dict[str, Tensor], depth: int, first_position: int) -> dict[str, Tensor]:
    source = {
        re.sub(r"^(bert|roberta)\.", "", key)
        .replace(".gamma", ".weight")
        .replace(".beta", ".bias"): value.float()
        for key, value in weights.items()
    }
    # All input is of one segment, so that segment's embedding folds into the positions.
    positions = source["embeddings.position_embeddings.weight"][first_position:]
    state = {
        "pieces.weight": source["embeddings.word_embeddings.weight"],
        "positions.weight": positions + source["embeddings.token_type_embeddings.weight"][0],
    }
    for kind in ("weight", "bias"):
        state[f"input_norm.{kind}"] = source[f"embeddings.LayerNorm.{kind}"]
        for index in range(depth):
            ours, theirs = f"layers.{index}", f"encoder.layer.{index}"
            state[f"{ours}.query_key_value.{kind}"] = torch.cat(
                [source[f"{theirs}.attention.self.{p}.{kind}"] for p in ("query", "key", "value")]
            )
            for part, original in _LAYER_PARTS.items():
                state[f"{ours}.{part}.{kind}"] = source[f"{theirs}.{original}.{kind}"]
    return state
