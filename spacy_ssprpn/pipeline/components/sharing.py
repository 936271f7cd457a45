"""How the components of one pipeline share a frozen encoder, and each pass of it."""

import threading
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from spacy.language import Language
from spacy.tokens import Doc

from ..encoders.base import Encoder
from ..models.batching import batch_sizes
from ..models.states import KnownStates, States
from ..models.storage import EncoderPool

# A labeller's batch can reach into two of the parser's.
_HELD_BATCHES = 2


class Sharing:
    """Models stored with the same frozen encoder load it into `encoders` once.

    The parser leaves that encoder's states for each Doc, if the pipeline has a labeller, and the
    labeller takes them. Whatever it does not find, it works out again.
    """

    def __init__(self, has_labeller: bool = False) -> None:
        self.has_labeller = has_labeller
        self.encoders: EncoderPool = WeakValueDictionary()
        self._held: WeakKeyDictionary[Doc, tuple[Encoder, States]] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def leave(self, docs: Sequence[Doc], encoder: Encoder, states: States) -> None:
        with self._lock:
            # States that nobody came for, as when the labeller is disabled, must not pile up.
            tokens, most = 0, _HELD_BATCHES * batch_sizes(encoder.device).tokens
            for doc in reversed(list(self._held)):
                tokens += len(doc)
                if tokens > most:
                    del self._held[doc]
            self._held.update(dict.fromkeys(docs, (encoder, states)))

    def take(self, docs: Sequence[Doc], encoder: Encoder) -> KnownStates:
        with self._lock:
            held = [self._held.pop(doc) for doc in docs if doc in self._held]
        # The Docs of one batch hold the same states.
        batches = {id(states): states for source, states in held if source is encoder}
        return {words: row for states in batches.values() for words, row in states.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        return Sharing, (self.has_labeller,)


_of_pipeline: WeakKeyDictionary[Language, Sharing] = WeakKeyDictionary()


def sharing_in(nlp: Language) -> Sharing:
    return _of_pipeline.setdefault(nlp, Sharing())
