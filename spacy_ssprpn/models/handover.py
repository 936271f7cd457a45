"""Passing a frozen encoder's output from the parser to the labeller, so that it runs once."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from torch import Tensor, nn

from ..networks.encoders.base import Encoder, Words

HELD_WORDS = 32_768


class _Shelf:
    def __init__(self) -> None:
        self.states: OrderedDict[tuple[str, ...], Tensor] = OrderedDict()
        self.words = 0

    def take(self, words: tuple[str, ...]) -> Tensor | None:
        states = self.states.pop(words, None)
        if states is not None:
            self.words -= len(words)
        return states

    def put(self, words: tuple[str, ...], states: Tensor) -> None:
        self.take(words)
        self.states[words] = states
        self.words += len(words)
        while self.words > HELD_WORDS:
            self.take(next(iter(self.states)))


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.shelves: WeakKeyDictionary[Encoder, _Shelf] = WeakKeyDictionary()


_local = _PerThread()


def encode_and_keep(encoder: Encoder, sentences: Sequence[Words]) -> Tensor:
    states = encoder(sentences)
    if encoder.frozen:
        shelf = _local.shelves.setdefault(encoder, _Shelf())
        for words, row in zip(sentences, states, strict=True):
            shelf.put(tuple(words), row[: len(words)].clone())
    return states


def take_or_encode(encoder: Encoder, sentences: Sequence[Words]) -> Tensor:
    shelf = _local.shelves.get(encoder) or _Shelf()
    kept = [shelf.take(tuple(words)) for words in sentences]
    missing = [words for words, states in zip(sentences, kept, strict=True) if states is None]
    fresh = iter(encoder(missing) if missing else ())
    rows = [
        next(fresh)[: len(words)] if states is None else states
        for words, states in zip(sentences, kept, strict=True)
    ]
    return nn.utils.rnn.pad_sequence(rows, batch_first=True)
