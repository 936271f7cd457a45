"""Encodes words with a bidirectional LSTM that learns from scratch."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..layers.basic import Array, BiLstm, Dropout, length_mask, padded, to_device
from .base import Encoder, Words, letter_case, plain_form
from .vocabulary import UNKNOWN, Vocabulary, word_key

_SPELLING_ROWS = 8192


@lru_cache(maxsize=50_000)
def _spelling_ids(word: str) -> tuple[int, ...]:
    """Return hashes of a word's affixes and letter case, which carry over to unknown words."""
    key = word_key(word)
    features = [f"^{key[:1]}", f"^{key[:3]}", *(f"{key[-n:]}${n}" for n in (1, 2, 3, 4))]
    features.append(f"case {letter_case(word)} {'-' in key}")
    return tuple(zlib.crc32(f.encode(errors="replace")) % _SPELLING_ROWS for f in features)


class _WordBatch(NamedTuple):
    lengths: Array  # [batch]
    ids: Array  # [batch, words]
    spellings: Array  # [distinct words, features]
    forms: Array  # [batch, words]: rows of `spellings`


class LstmEncoder(Encoder):
    """Reads embeddings of words and their spelling with a stack of residual BiLSTM layers."""

    kind = "lstm"

    def __init__(
        self,
        words: Sequence[str],
        embedding_width: int = 128,
        width: int = 256,
        depth: int = 2,
        dropout: float = 0.3,
        word_dropout: float = 0.15,
    ) -> None:
        super().__init__()
        self.vocabulary = Vocabulary(words)
        self.width, self.dropout_rate, self.word_dropout = width, dropout, word_dropout
        self.embedding = nn.Embedding(len(self.vocabulary), embedding_width)
        self.spelling = nn.Embedding(_SPELLING_ROWS, embedding_width)
        nn.init.normal_(self.embedding.weight, std=0.1)
        nn.init.normal_(self.spelling.weight, std=0.04)
        self.input_norm = nn.LayerNorm(embedding_width)
        self.layers = nn.ModuleList(
            BiLstm(width if index else embedding_width, width) for index in range(depth)
        )
        self.output_norm = nn.LayerNorm(width)
        self.dropout = Dropout(dropout)

    def settings(self) -> dict[str, Any]:
        return {
            "words": self.vocabulary.keys,
            "embedding_width": self.embedding.embedding_dim,
            "width": self.width,
            "depth": len(self.layers),
            "dropout": self.dropout_rate,
            "word_dropout": self.word_dropout,
        }

    def forward(self, sentences: Sequence[Words]) -> Tensor:
        return self.run(to_device(self.prepare(sentences), self.device))

    def prepare(self, sentences: Sequence[Words]) -> _WordBatch:
        rows: dict[str, int] = {}
        forms = padded([[rows.setdefault(w, len(rows)) for w in words] for words in sentences])
        return _WordBatch(
            np.array([len(words) for words in sentences]),
            padded([self.vocabulary.ids(words) for words in sentences]),
            padded([_spelling_ids(plain_form(word)) for word in rows]),
            forms,
        )

    def run(self, prepared: _WordBatch) -> Tensor:
        lengths, ids, spellings, forms = prepared
        real = length_mask(lengths, ids.shape[1])  # [batch, words]
        if self.training:
            hidden = (
                torch.rand(ids.shape, device=ids.device) < self.word_dropout * self.dropout.scale
            )
            ids = ids.masked_fill(hidden, UNKNOWN)
        spelled = nn.functional.embedding(forms, self.spelling(spellings).sum(dim=1))
        states = self.input_norm(self.embedding(ids) + spelled)
        for index, layer in enumerate(self.layers):
            update = layer(self.dropout(states), lengths)
            states = states + update if index else update
        return self.output_norm(states) * real[..., None]
