"""Learn from punctuation which words tend to open and to close a phrase."""

from torch import Tensor, nn
from torch.nn import functional as F

_WINDOW = 3


class BoundaryNetwork(nn.Module):
    """Each guess sees only the words on the inner side of its edge, as a phrase would."""

    def __init__(self, vocabulary_size: int, width: int, dropout: float) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary_size, width)
        self.dropout = nn.Dropout(dropout)
        self.opens, self.closes = (
            nn.Sequential(nn.Conv1d(width, width, _WINDOW), nn.ReLU(), nn.Conv1d(width, 1, 1))
            for _ in range(2)
        )

    def forward(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """Logits, each [batch, n], that punctuation stands before and after each word."""
        embedded = self.dropout(self.words(words)).transpose(1, 2)
        opens = self.opens(F.pad(embedded, (0, _WINDOW - 1)))
        closes = self.closes(F.pad(embedded, (_WINDOW - 1, 0)))
        return opens.squeeze(1), closes.squeeze(1)
