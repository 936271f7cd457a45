"""Finds flat chunks with a three-state grammar, after Ponvert, Baldridge and Erk (2011).

A word begins a chunk, goes on with one, or is outside any. No chunk crosses punctuation, so the
words beside punctuation teach the model what the edges of chunks look like.
"""

from collections.abc import Sequence

import numpy as np

BEGIN, INSIDE, OUTSIDE, BREAK = range(4)
_ALLOWED = np.array([[0, 1, 0, 0], [1, 1, 1, 1], [1, 0, 1, 1]])
_SMOOTHING = 0.1
_ITERATIONS = 30


class Chunker:
    """Learns by EM from batches of word numbers [batch, n] and `Line.breaks` [batch, n + 1]."""

    def __init__(self, size: int, batches: Sequence[tuple[np.ndarray, np.ndarray]]) -> None:
        # steps[w, s, t] = P(word w, next state t | state s)
        self.steps = np.tile(_ALLOWED / _ALLOWED.sum(1, keepdims=True), (size, 1, 1)) / size
        self.first = np.array([0.5, 0.0, 0.5])
        for _ in range(_ITERATIONS):
            counts, first = np.zeros_like(self.steps), np.zeros_like(self.first)
            for words, breaks in batches:
                posterior = self.posterior(words, breaks)
                cells = words[..., None] * _ALLOWED.size + np.arange(_ALLOWED.size)
                counts.flat += np.bincount(cells.ravel(), posterior.ravel(), counts.size)
                first += posterior[breaks[:, :-1]].sum((0, 2))
            totals = counts.sum(0) + _SMOOTHING * _ALLOWED
            emissions = (counts + _SMOOTHING) / (totals + _SMOOTHING * size)
            self.steps = emissions * totals / totals.sum(1, keepdims=True)
            self.first = first / first.sum()

    def posterior(self, words: np.ndarray, breaks: np.ndarray) -> np.ndarray:
        """Return P(state of the word, next state or break) as [batch, n, 3, 4]."""
        ends = breaks[:, 1:, None]
        steps = self.steps[words] * (ends == (np.arange(4) == BREAK))[:, :, None]
        moves = steps[..., :BREAK] + steps[..., BREAK:] * self.first  # [batch, n, 3, 3]
        forward, backward = np.ones((2, *words.shape, 3))
        forward[:, 0] = self.first
        for k in range(1, words.shape[1]):
            forward[:, k] = _rescaled(np.einsum("bs,bst->bt", forward[:, k - 1], moves[:, k - 1]))
            backward[:, -k - 1] = _rescaled(np.einsum("bst,bt->bs", moves[:, -k], backward[:, -k]))
        onward = np.concatenate([backward, backward @ self.first[:, None]], -1)
        joint = forward[..., None] * steps * onward[:, :, None]
        return joint / joint.sum((2, 3), keepdims=True)

    def ends(self, words: np.ndarray, breaks: np.ndarray) -> np.ndarray:
        """Return for each word, as [batch, n], whether the next word is outside its chunk."""
        return self.posterior(words, breaks)[..., INSIDE].sum(-1) < 0.5


def _rescaled(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(-1, keepdims=True)
