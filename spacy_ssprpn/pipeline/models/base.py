"""Defines what the parser and the labeller have in common: an encoder under a head."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from ...structures.sentences import Sentence
from ..encoders.base import Encoder, Words
from ..layers.basic import Array, Dropout, StateLinear, full_precision, to_device
from ..layers.device import is_accelerator, resolve_device
from ..layers.threads import one_thread
from . import storage
from .batching import batch_sizes, length_batches, stretches, windows
from .states import States, encode, padded_states

M = TypeVar("M", bound="Model")

# With fewer words than this, torch's threads gain little at best.
_FEW_WORDS = 256


class Targets(NamedTuple):
    rows: Array  # the sentences of the batch that a model learns from
    size: int  # the longest of them
    values: Any


class Window(NamedTuple):
    """Stands for a sentence, or for one part of a sentence that is too long for the networks."""

    sentence: int
    start: int
    words: Words


class Model(nn.Module):
    """Joins an encoder and a task head. The parser and the labeller are its main subclasses."""

    file_stem: ClassVar[str]
    head: nn.Module
    labels: tuple[str, ...]

    def __init__(self, encoder: Encoder, settings: dict[str, Any]) -> None:
        """Keep the encoder, and the subclass's other arguments as JSON `settings`."""
        super().__init__()
        self.encoder, self.settings = encoder, settings
        self.dropout = Dropout(settings["dropout"])

    @staticmethod
    def labels_in(settings: dict[str, Any]) -> tuple[str, ...]:
        """Return the labels that a model with these settings can give."""
        raise NotImplementedError

    def train(self: M, mode: bool = True) -> M:
        """Switch between training and inference. Over an int8 encoder, the head reads in int8."""
        for layer in self.modules():
            if isinstance(layer, StateLinear):
                layer.int8 = self.encoder.frozen
        return super().train(mode)

    def thaw(self, encoder: Encoder) -> None:
        """Replace the encoder with one that training may change."""
        self.encoder = encoder

    @contextmanager
    def inference(self, words: int) -> Iterator[None]:
        """Set torch up for running on this many words."""
        on_processor = not is_accelerator(self.encoder.device)
        in_int8 = on_processor and self.encoder.frozen
        # The int8 products take float32, whatever autocast the caller is under.
        precision = full_precision(self.encoder.device) if in_int8 else nullcontext()
        # An int8 encoder shares its work among the threads itself.
        alone = in_int8 or (on_processor and words < _FEW_WORDS)
        with torch.inference_mode(), precision, one_thread() if alone else nullcontext():
            yield

    def encode(self, sentences: Sequence[Words], known: Sequence[object] = ()) -> list[States]:
        """Return the sentences' states, which any model on this encoder can be given."""
        with self.inference(sum(map(len, sentences))):
            return encode(self.encoder, sentences, known)

    def _batches(
        self, sentences: Sequence[Words], known: Sequence[object]
    ) -> Iterator[tuple[list[Window], Tensor]]:
        """Yield windows of like length with their states, [batch, words, width]."""
        sizes = batch_sizes(self.encoder.device)
        for part in stretches(list(map(len, sentences)), sizes.tokens):
            encoded = enumerate(encode(self.encoder, sentences[part], known[part]), part.start)
            cut = [(k, s, each.window(s, e)) for k, each in encoded for s, e in windows(each.words)]
            for indices in length_batches([len(each.words) for *_, each in cut], sizes.words):
                batch = [cut[index] for index in indices]
                states = padded_states([each for *_, each in batch])
                yield [Window(k, start, each.words) for k, start, each in batch], states

    def loss(self, sentences: Sequence[Sentence]) -> Tensor:
        states = self.encoder([sentence.words for sentence in sentences])
        return self.loss_against(self.targets(sentences), states)

    def targets(self, sentences: Sequence[Sentence]) -> Targets | None:
        """Work out the part of `loss` that needs no weights, as training does in the background."""
        rows = [row for row, sentence in enumerate(sentences) if self.learns_from(sentence)]
        if not rows:
            return None
        annotated = [sentences[row] for row in rows]
        return Targets(np.array(rows), max(map(len, annotated)), self._targets(annotated))

    def loss_against(self, targets: Targets | None, states: Tensor) -> Tensor:
        """Return the loss from the encoder's output, without waiting for the device."""
        if targets is None:
            return 0 * states.sum()
        rows, size, values = to_device(targets, states.device)
        return self._loss(self.dropout(states.index_select(0, rows)[:, :size]), values)

    @staticmethod
    def learns_from(sentence: Sentence) -> bool:
        raise NotImplementedError

    def can_learn(self, sentences: Sequence[Sentence]) -> bool:
        """Tell whether the model has every label, tag and roleset of `sentences`."""
        raise NotImplementedError

    def extended(self: M, sentences: Sequence[Sentence]) -> M:
        """Return a model that can also give the labels of `sentences`, and keeps what it learnt.

        It has the same encoder. Where nothing is new, it is this model.
        """
        settings = self.settings | self._settings_for(sentences)
        if settings == self.settings:
            return self
        model = type(self)(self.encoder, **settings).to(self.encoder.device)
        grown = model.head.state_dict()
        for name, learnt in self.head.state_dict().items():
            grown[name][tuple(map(slice, learnt.shape))] = learnt
        return model.train(self.training)

    def _settings_for(self, sentences: Sequence[Sentence]) -> dict[str, Any]:
        """Return the settings that list labels, with those of `sentences` added at the end."""
        raise NotImplementedError

    def _targets(self, sentences: Sequence[Sentence]) -> Any:
        raise NotImplementedError

    def _loss(self, states: Tensor, targets: Any) -> Tensor:
        raise NotImplementedError

    def to_files(self) -> dict[str, bytes]:
        return storage.pack(self.file_stem, self.settings, self.encoder, self.head)

    @classmethod
    def from_files(
        cls: type[M],
        files: storage.Files,
        device: str = "cpu",
        pool: storage.EncoderPool | None = None,
    ) -> M:
        """Read a model. Models that are read with the same `pool` share equal encoders."""
        target = resolve_device(device)
        with storage.unpack(cls.file_stem, files, pool) as (settings, encoder, weights):
            model = cls(encoder, **settings)
            model.head.load_state_dict(weights)
        return model.to(target).eval()
