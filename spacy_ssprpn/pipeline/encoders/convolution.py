"""Defines the convolutional encoder of PRPN's parsing network (Shen et al. 2018)."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ..layers.basic import Dropout, pad_ids
from .base import Encoder, Words
from .vocabulary import PADDING, START, Vocabulary


class MaskedBatchNorm(nn.BatchNorm1d):
    """Normalises by batch statistics that leave the padding out."""

    running_mean: Tensor
    running_var: Tensor

    def masked(self, values: Tensor, real: Tensor) -> Tensor:
        """Normalise `values` [batch, steps, width], of which those at `real` [batch, steps] count.

        It weighs the rows instead of selecting them, so that a CUDA graph can record it.
        """
        values, mean, variance = values.to(self.weight.dtype), self.running_mean, self.running_var
        if self.training:
            shares = (real / real.sum(dtype=values.dtype))[..., None]
            mean = (values * shares).sum((0, 1))
            variance = ((values - mean).square() * shares).sum((0, 1))
            with torch.no_grad():
                self.running_mean.lerp_(mean, 0.1)
                self.running_var.lerp_(variance, 0.1)
        return (values - mean) * (self.weight * (variance + self.eps).rsqrt()) + self.bias


class ConvolutionEncoder(Encoder):
    """Computes u_t = ReLU(W [e_{t-L}; …; e_t] + b) over a start marker and the words.

    `batch_norm` gives the authors' network, with a norm before the ReLU and smaller embeddings.
    """

    kind = "convolution"
    causal = True

    def __init__(
        self,
        words: Sequence[str],
        embedding_width: int = 100,
        width: int = 300,
        look_back: int = 5,
        dropout: float = 0.2,
        batch_norm: bool = False,
    ) -> None:
        super().__init__()
        self.vocabulary = Vocabulary(words)
        self.width, self.look_back, self.dropout_rate = width, look_back, dropout
        self.embedding = nn.Embedding(len(self.vocabulary), embedding_width)
        bound = 0.01 if batch_norm else 0.1
        nn.init.uniform_(self.embedding.weight, -bound, bound)
        self.window = nn.Linear((look_back + 1) * embedding_width, width)
        self.norm = MaskedBatchNorm(width) if batch_norm else None
        self.dropout = Dropout(dropout)

    def settings(self) -> dict[str, Any]:
        return {
            "words": self.vocabulary.keys,
            "embedding_width": self.embedding.embedding_dim,
            "width": self.width,
            "look_back": self.look_back,
            "dropout": self.dropout_rate,
        } | ({"batch_norm": True} if self.norm else {})

    def convolve(self, embedded: Tensor, real: Tensor) -> Tensor:
        """Map [batch, steps, embedding_width] to [batch, steps, width]. `real` marks the words."""
        padded = nn.functional.pad(self.dropout(embedded), (0, 0, self.look_back, 0))
        windows = padded.unfold(1, self.look_back + 1, 1).transpose(2, 3).flatten(2)
        values = self.window(windows)
        return self.dropout((self.norm.masked(values, real) if self.norm else values).relu())

    def forward(self, sentences: Sequence[Words]) -> Tensor:
        ids = pad_ids([[START, *self.vocabulary.ids(words)] for words in sentences], self.device)
        real = ids != PADDING
        return (self.convolve(self.embedding(ids), real) * real[..., None])[:, 1:]
