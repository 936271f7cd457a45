"""Defines a small neural PCFG in which P(A -> B C) = P(B | A, left) P(C | A, right)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .inside import log_partition


def _emit(logits: Tensor, values: Tensor) -> Tensor:
    """Return the log probabilities of values [batch, n], as [n, batch, preterminals]."""
    rows = logits.log_softmax(1).T.index_select(0, values.T.flatten())
    return rows.unflatten(0, values.T.shape)


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )

    def forward(self, vectors: Tensor) -> Tensor:
        return vectors + self.layers(vectors)


class Pcfg(nn.Module):
    """Computes rule probabilities from symbol embeddings, with two preterminals a nonterminal.

    The sentences of a batch have one length, of at least two words. A preterminal emits a word,
    and with it a value of each further feature, which counts half. `feature_sizes` are theirs.
    """

    def __init__(
        self, vocabulary_size: int, nonterminals: int, width: int, feature_sizes: Sequence[int] = ()
    ) -> None:
        super().__init__()
        self.nonterminals = nonterminals
        self.symbols = nn.Parameter(torch.randn(3 * nonterminals, width) * 0.1)
        self.as_parent = _Residual(width)
        self.as_child = nn.Sequential(_Residual(width), nn.Linear(width, 2 * width))
        self.as_root = nn.Linear(width, 1)
        self.as_preterminal = nn.Sequential(_Residual(width), _Residual(width))
        self.words = nn.Linear(width, vocabulary_size)
        self.features = nn.ModuleList(nn.Linear(width, size) for size in feature_sizes)
        for weight in self.features.parameters():
            nn.init.zeros_(weight)

    @torch.no_grad()
    def start_from(self, vectors: Tensor, counts: Tensor) -> None:
        """Begin with each preterminal emitting the words whose unit `vectors` lie near one word."""
        self.words.weight.copy_(3 * vectors)
        self.words.bias.copy_(counts.log1p())
        wanted = 2 * self.nonterminals
        centres = torch.multinomial(counts**0.6, wanted, replacement=wanted >= len(counts))
        self.symbols[self.nonterminals :] = 2 * vectors[centres]

    def forward(self, words: Tensor, bonus: Tensor, features: Sequence[Tensor] = ()) -> Tensor:
        """Return the log-likelihoods of words [batch, n] under the `bonus` of `log_partition`."""
        count = self.nonterminals
        parents = self.as_parent(self.symbols[:count])
        children = self.as_child(self.symbols).unflatten(1, (2, -1))
        rules = (children @ parents.T).softmax(0).flatten(1)  # [all symbols, 2 * nonterminals]
        root = self.as_root(parents).squeeze(1).softmax(0)
        preterminals = self.as_preterminal(self.symbols[count:])
        emitted = _emit(self.words(preterminals), words)
        for layer, values in zip(self.features, features, strict=True):
            emitted = emitted + 0.5 * _emit(layer(preterminals), values)
        leaves = emitted.softmax(-1) @ rules[count:]
        return log_partition(
            leaves, rules[:count], root, bonus.expand(2, -1, -1, -1)
        ) + emitted.logsumexp(-1).sum(0)

    def span_marginals(
        self, words: Tensor, bonus: Tensor, features: Sequence[Tensor] = ()
    ) -> Tensor:
        """Return the probability that each span is a constituent, [batch, n+1, n+1]."""
        with torch.enable_grad():
            bonus = bonus.detach().expand(2, -1, -1, -1).requires_grad_()
            return torch.autograd.grad(self(words, bonus, features).sum(), bonus)[0].sum(0)
