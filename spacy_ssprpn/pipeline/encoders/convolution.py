"""The encoder of PRPN's parsing network (Shen et al. 2018)."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from ..layers.basic import Dropout, pad_ids
from .base import Encoder, Words
from .vocabulary import PADDING, START, Vocabulary


class ConvolutionEncoder(Encoder):
    """u_t = ReLU(W [e_{t-L}; …; e_t] + b), over a start marker and the words."""

    kind = "convolution"
    causal = True

    def __init__(
        self,
        words: Sequence[str],
        embedding_width: int = 100,
        width: int = 300,
        look_back: int = 5,
        dropout: float = 0.2,
    ) -> None:
        super().__init__()
        self.vocabulary = Vocabulary(words)
        self.width, self.look_back, self.dropout_rate = width, look_back, dropout
        self.embedding = nn.Embedding(len(self.vocabulary), embedding_width)
        nn.init.uniform_(self.embedding.weight, -0.1, 0.1)
        self.window = nn.Linear((look_back + 1) * embedding_width, width)
        self.dropout = Dropout(dropout)

    def settings(self) -> dict[str, Any]:
        return {
            "words": self.vocabulary.keys,
            "embedding_width": self.embedding.embedding_dim,
            "width": self.width,
            "look_back": self.look_back,
            "dropout": self.dropout_rate,
        }

    def convolve(self, embedded: Tensor) -> Tensor:
        """[batch, steps, embedding_width] -> [batch, steps, width]"""
        padded = nn.functional.pad(self.dropout(embedded), (0, 0, self.look_back, 0))
        windows = padded.unfold(1, self.look_back + 1, 1).transpose(2, 3).flatten(2)
        return self.dropout(self.window(windows).relu())

    def forward(self, sentences: Sequence[Words]) -> Tensor:
        ids = pad_ids([[START, *self.vocabulary.ids(words)] for words in sentences], self.device)
        return (self.convolve(self.embedding(ids)) * (ids != PADDING)[..., None])[:, 1:]
