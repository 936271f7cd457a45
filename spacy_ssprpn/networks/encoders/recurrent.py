"""A bidirectional encoder that learns from scratch."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor, nn

from ..layers import BiLstm, Dropout, length_mask, pad_ids
from .base import Encoder, Words, letter_case, plain_form
from .vocabulary import UNKNOWN, Vocabulary, word_key

_SPELLING_ROWS = 8192


@lru_cache(maxsize=50_000)
def _spelling_ids(word: str) -> tuple[int, ...]:
    """Hashed affixes and letter case, which carry over to unknown words."""
    key = word_key(word)
    features = [f"^{key[:1]}", f"^{key[:3]}", *(f"{key[-n:]}${n}" for n in (1, 2, 3, 4))]
    features.append(f"case {letter_case(word)} {'-' in key}")
    return tuple(zlib.crc32(f.encode(errors="replace")) % _SPELLING_ROWS for f in features)


class LstmEncoder(Encoder):
    """Word and spelling embeddings under a stack of residual BiLSTM layers."""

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
        device = self.device
        lengths = torch.tensor([len(words) for words in sentences], device=device)
        ids = pad_ids([self.vocabulary.ids(words) for words in sentences], device)
        real = length_mask(lengths, ids.shape[1])  # [batch, words]
        if self.training:
            ids = ids.masked_fill(torch.rand(ids.shape, device=device) < self.word_dropout, UNKNOWN)
        spellings = [_spelling_ids(plain_form(word)) for words in sentences for word in words]
        spelled = self.spelling(pad_ids(spellings, device)).sum(dim=1)  # [all words, embedding]
        states = self.input_norm(self.embedding(ids).index_put((real,), spelled, accumulate=True))
        for index, layer in enumerate(self.layers):
            update = layer(self.dropout(states), lengths)
            states = states + update if index else update
        return self.output_norm(states) * real[..., None]
