"""Lets the components of one pipeline share an encoder, and each pass of it over a Doc."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import torch
from spacy.language import Language
from spacy.tokens import Doc

from ...annotations.sentences import DocSentence, layout_of
from ...structures.spelling import Spelling
from ..languages import ForeignNotice
from ..models.batching import batch_sizes
from ..models.storage import EncoderPool

# A later component's batch can overlap two of the parser's batches.
_HELD_BATCHES = 2


class Reading(NamedTuple):
    """Holds sentences, and the encoder's output (states) for those that have been encoded."""

    sentences: list[DocSentence]
    states: list[Any]  # States or None


class Sharing:
    """Owns a pipeline's encoders, and carries sentences and states from component to component.

    spaCy passes only the Doc between components, and states on a Doc would be saved with it. So a
    component leaves them here for the later `readers`, and the last reader takes them away.
    """

    def __init__(self, readers: Sequence[str] = ()) -> None:
        self.readers, self.foreign_notice = list(readers), ForeignNotice()
        # `adut_srl` sets this, so that a misspelt sentence is parsed once, and as it was meant.
        self.respell: Callable[[DocSentence], Spelling] | None = None
        self._pools: dict[str, EncoderPool] = defaultdict(WeakValueDictionary)
        self._held: dict[Doc, tuple[bytes, Reading]] = {}
        self._lock = threading.Lock()

    @classmethod
    def of(cls, nlp: Language) -> "Sharing":
        """Return the pipeline's `Sharing` object, or a new one if it has none yet."""
        found = (getattr(pipe, "sharing", None) for _, pipe in nlp.components)
        return next((sharing for sharing in found if isinstance(sharing, cls)), None) or cls()

    def pool(self, device: str) -> EncoderPool:
        """Return the encoders of the components that have this `device` setting."""
        return self._pools["cpu" if device == "auto" and not torch.cuda.device_count() else device]

    def is_read_after(self, component: str) -> bool:
        return bool(self.readers) and self.readers[-1] != component

    def leave(self, reading: Reading) -> None:
        """Store each Doc's sentences and states for the next component."""
        left: dict[Doc, tuple[bytes, Reading]] = {}
        for sentence, states in zip(*reading, strict=True):
            if sentence.doc not in left:
                left[sentence.doc] = layout_of(sentence.doc), Reading([], [])
            _, own = left[sentence.doc]
            own.sentences.append(sentence)
            own.states.append(states)
        device = next((each.table.device for each in reading.states if each), torch.device("cpu"))
        with self._lock:
            # States that no component takes, as when the labeller is disabled, must not pile up.
            tokens, most = 0, _HELD_BATCHES * batch_sizes(device).tokens
            for doc in reversed(list(self._held)):
                tokens += len(doc)
                if tokens > most:
                    del self._held[doc]
            self._held.update(left)

    def take(self, doc: Doc) -> Reading | None:
        """Return the Doc's stored sentences and states, unless its tokens or boundaries changed."""
        with self._lock:
            layout, reading = self._held.pop(doc, (b"", None))
        return reading if reading and layout == layout_of(doc) else None

    def __reduce__(self) -> tuple[Any, ...]:
        return Sharing, (self.readers,), {"respell": self.respell}
