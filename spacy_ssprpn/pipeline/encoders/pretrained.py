"""Reading a Hugging Face checkpoint into our transformer."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from ...errors import ModelError
from .base import Words
from .cutting import cut_vocabulary
from .transformer import TransformerEncoder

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
    """`name` is a folder or a hub model at `revision`. `depth` keeps only the lowest layers.

    `vocabulary_size` keeps only that many word pieces, which suit the language of `sentences`.
    """
    folder = Path(name) if Path(name).is_dir() else _download(name, revision)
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
        "inner_width": config["intermediate_size"],
        "heads": config["num_attention_heads"],
        "depth": depth,
        "norm_epsilon": config["layer_norm_eps"],
    }
    compact = json.dumps(tokenizer, separators=(",", ":"))
    encoder = TransformerEncoder(shape, compact, **settings)
    encoder.load_state_dict(encoder.state_dict() | state)
    return encoder


def _read_weights(folder: Path) -> dict[str, Tensor]:
    names = {_FILES[-1]}
    if (folder / _SHARD_INDEX).exists():
        names = set(json.loads((folder / _SHARD_INDEX).read_bytes())["weight_map"].values())
    return {key: value for name in names for key, value in load_file(folder / name).items()}


def _download(name: str, revision: str | None) -> Path:
    try:
        from huggingface_hub import snapshot_download

        wanted = [*_FILES, _SHARD_INDEX, _SHARDS]
        return Path(snapshot_download(name, revision=revision, allow_patterns=wanted))
    except (ImportError, OSError, ValueError) as error:
        raise ModelError(
            f"{name} is not a folder, and could not be fetched from the Hugging Face hub: {error}"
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
