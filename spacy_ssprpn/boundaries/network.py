"""The boundary network in NumPy: summed feature vectors under a few dilated convolutions."""

from collections.abc import Mapping, Sequence

import numpy as np
from thinc.api import NumpyOps

from .features import context_features, spelling
from .paragraphs import Paragraph

DILATIONS = (1, 2, 4, 1)
_REACH = sum(DILATIONS)
_WORDS_AT_ONCE = 1024
# thinc's product keeps to one thread, where NumPy's would wake a pool for every paragraph.
_multiply = NumpyOps().gemm


class FeatureRows(dict[str, int]):
    """Row 0 holds zeros, and stands for every feature that training did not keep."""

    def __init__(self, features: Sequence[str]) -> None:
        super().__init__((feature, row) for row, feature in enumerate(features, 1))

    def __missing__(self, feature: str) -> int:
        return 0

    def of(self, paragraph: Paragraph) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the spelling and of the context, each [features, words]."""
        words = [spelling(word) for word in paragraph.words]
        spelt = zip(*[word.features for word in words], strict=True)
        context = context_features(paragraph, words)
        return (
            np.array([list(map(self.__getitem__, column)) for column in spelt], np.int32),
            np.array([list(map(self.__getitem__, column)) for column in context], np.int32),
        )


class Network:
    def __init__(self, features: Sequence[str], weights: Mapping[str, np.ndarray]) -> None:
        self._rows = FeatureRows(features)
        self._weights = {name: array.astype(np.float32) for name, array in weights.items()}

    def scores(self, paragraph: Paragraph) -> np.ndarray:
        """The log-odds that a sentence starts at each word."""
        spelt, context = self._rows.of(paragraph)
        scores = []
        for start in range(0, len(paragraph.words), _WORDS_AT_ONCE):
            margin = min(start, _REACH)
            window = slice(start - margin, start + _WORDS_AT_ONCE + _REACH)
            found = self._forward(spelt[:, window], context[:, window])
            scores.append(found[margin : margin + _WORDS_AT_ONCE])
        return np.concatenate(scores)

    def _forward(self, spelt: np.ndarray, context: np.ndarray) -> np.ndarray:
        table = self._weights["table.weight"]
        vectors = np.concatenate([table[spelt].sum(0), table[context].sum(0)], axis=1)
        state = self._linear("entry", vectors)  # [words, width]
        for layer, step in enumerate(DILATIONS):
            window = np.zeros((len(state), 3, state.shape[1]), np.float32)
            window[step:, 0], window[:, 1], window[:-step, 2] = state[:-step], state, state[step:]
            state += np.maximum(self._linear(f"layers.{layer}", window.reshape(len(state), -1)), 0)
        return self._linear("start", state)[:, 0]

    def _linear(self, name: str, inputs: np.ndarray) -> np.ndarray:
        product = _multiply(inputs, self._weights[f"{name}.weight"], trans2=True)
        return product + self._weights[f"{name}.bias"]
