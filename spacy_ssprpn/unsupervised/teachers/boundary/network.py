"""Learn from punctuation which words tend to open and to close a phrase."""

from torch import Tensor, nn
from torch.nn import functional as F

from ....pipeline.layers.basic import Dropout

_WINDOW = 3


class BoundaryNetwork(nn.Module):
    """Each guess sees only the words on the inner side of its edge, as a phrase would."""

    def __init__(self, vocabulary_size: int, width: int, dropout: float) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary_size, width)
        self.dropout = Dropout(dropout)
        self.opens, self.closes = (
            nn.Sequential(nn.Conv1d(width, width, _WINDOW), nn.ReLU(), nn.Conv1d(width, 1, 1))
            for _ in range(2)
        )

    def forward(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """Logits, each [batch, n], that punctuation stands before and after each word."""
        embedded = self.dropout(self.words(words))
        opens = _convolve(self.opens, F.pad(embedded, (0, 0, 0, _WINDOW - 1)))
        return opens, _convolve(self.closes, F.pad(embedded, (0, 0, _WINDOW - 1, 0)))


def _convolve(layers: nn.Sequential, padded: Tensor) -> Tensor:
    """As matrix products, since a convolution is planned anew for each shape."""
    first, first_bias, second, second_bias = layers.parameters()
    hidden = F.linear(padded.unfold(1, _WINDOW, 1).flatten(2), first.flatten(1), first_bias)
    return F.linear(hidden.relu(), second.flatten(1), second_bias).squeeze(2)
