"""Runs the boundary network in NumPy: summed feature vectors under dilated convolutions."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise, repeat

import numpy as np

from .features import Spelling, context_features, spelling
from .paragraphs import Paragraph

DILATIONS = (1, 2, 4, 1)
_PADDING, _REACH = max(DILATIONS), sum(DILATIONS)
_WORDS_AT_ONCE = 512
# OpenBLAS multiplies this few rows on one thread, without waking its pool for every paragraph.
_BLOCK = 16


class FeatureRows(dict[str, int]):
    """Maps features to rows of the network's table. Row 0 holds zeros, for unknown features."""

    def __init__(self, features: Sequence[str]) -> None:
        super().__init__(zip(features, range(1, len(features) + 1), strict=True))
        self._word = lru_cache(maxsize=20_000)(self._read_word)

    def _read_word(self, word: str) -> tuple[Spelling, bytes]:
        spelt = spelling(word)
        rows = np.array([self.get(feature, 0) for feature in spelt.features], np.int32)
        return Spelling(*spelt[:-1], features=()), rows.tobytes()

    def of(self, paragraph: Paragraph) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows of the spelling and those of the context, each [features, words]."""
        words, spelt = zip(*map(self._word, paragraph.words), strict=True)
        context = chain.from_iterable(context_features(paragraph.gaps, words))
        return (
            np.frombuffer(b"".join(spelt), np.int32).reshape(len(words), -1).T,
            np.fromiter(map(self.get, context, repeat(0)), np.int32).reshape(-1, len(words)),
        )


class Network:
    """Scores each word of a paragraph as the start of a sentence."""

    def __init__(self, features: Sequence[str], weights: Mapping[str, np.ndarray]) -> None:
        def linear(name: str) -> tuple[np.ndarray, np.ndarray]:
            matrix = np.ascontiguousarray(weights[f"{name}.weight"].T, np.float32)
            return matrix, weights[f"{name}.bias"].astype(np.float32)

        self._rows = FeatureRows(features)
        self._table = weights["table.weight"].astype(np.float32)
        self._entry, self._start = linear("entry"), linear("start")
        self._layers = [linear(f"layers.{layer}") for layer in range(len(DILATIONS))]
        # For each layer, the three places of the padded state that each word reads.
        places = np.arange(_WORDS_AT_ONCE + 2 * _REACH + _BLOCK)[:, None] + _PADDING
        self._windows = [places + (-step, 0, step) for step in DILATIONS]

    def scores(self, paragraphs: Sequence[Paragraph]) -> list[list[float]]:
        """Return, for each word of each paragraph, the log-odds that a sentence starts there."""
        found = list(map(self._rows.of, paragraphs))
        # The paragraphs lie end to end, with enough padding that no convolution spans two.
        starts = list(accumulate((len(each.words) + _PADDING for each in paragraphs), initial=0))
        spelt = np.zeros((len(found[0][0]), starts[-1]), np.int32)
        context = np.zeros((max(len(rows) for _, rows in found), starts[-1]), np.int32)
        is_padding = np.ones(starts[-1], bool)
        for start, (spelt_rows, context_rows) in zip(starts, found, strict=False):
            words = slice(start, start + spelt_rows.shape[1])
            spelt[:, words], context[: len(context_rows), words] = spelt_rows, context_rows
            is_padding[words] = False
        scores: list[float] = []
        for start in range(0, starts[-1] - _PADDING, _WORDS_AT_ONCE):
            margin = min(start, _REACH)
            window = slice(start - margin, start + _WORDS_AT_ONCE + _REACH)
            part = self._forward(
                spelt[:, window], context[:, window], is_padding[window].nonzero()[0]
            )
            scores += part[margin : margin + _WORDS_AT_ONCE].tolist()
        return [scores[start : end - _PADDING] for start, end in pairwise(starts)]

    def _forward(self, spelt: np.ndarray, context: np.ndarray, padding: np.ndarray) -> np.ndarray:
        words = spelt.shape[1]
        rows = words + -words % _BLOCK
        vectors = np.zeros((rows, 2, self._table.shape[1]), np.float32)
        vectors[:words, 0] = self._table.take(spelt, 0).sum(0)
        vectors[:words, 1] = self._table.take(context, 0).sum(0)
        padded = np.zeros((rows + 2 * _PADDING, len(self._entry[1])), np.float32)
        state = padded[_PADDING : _PADDING + words]  # [words, width]
        state += _apply(self._entry, vectors, words)
        for layer, windows in zip(self._layers, self._windows, strict=True):
            state[padding] = 0
            update = _apply(layer, padded.take(windows[:rows], 0), words)
            state += np.maximum(update, 0, out=update)
        return (state @ self._start[0] + self._start[1])[:, 0]


def _apply(layer: tuple[np.ndarray, np.ndarray], inputs: np.ndarray, words: int) -> np.ndarray:
    matrix, bias = layer
    product = inputs.reshape(-1, _BLOCK, len(matrix)) @ matrix
    return product.reshape(-1, len(bias))[:words] + bias
