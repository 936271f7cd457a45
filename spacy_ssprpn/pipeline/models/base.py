"""What the parser and the labeller have in common: an encoder under a head."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from ...structures.sentences import Sentence
from ..encoders.base import Encoder
from ..layers.basic import Array, Dropout, to_device
from ..layers.device import is_wide, resolve_device
from ..layers.kernels.mode import use_kernels
from ..layers.kernels.threads import one_thread
from . import storage

M = TypeVar("M", bound="Model")

# With fewer words than this, torch's threads gain little at best.
_FEW_WORDS = 256


class Targets(NamedTuple):
    rows: Array  # the sentences of the batch that a model learns from
    size: int  # the longest of them
    values: Any


class Model(nn.Module):
    file_stem: ClassVar[str]
    head: nn.Module
    labels: tuple[str, ...]

    def __init__(self, encoder: Encoder, settings: dict[str, Any]) -> None:
        """`settings` are the other arguments of the subclass's constructor, as JSON values."""
        super().__init__()
        self.encoder, self.settings = encoder, settings
        self.dropout = Dropout(settings["dropout"])

    @contextmanager
    def inference(self, words: int) -> Iterator[None]:
        """How to run on this many words. The kernels share out their work themselves."""
        on_processor = not is_wide(self.encoder.device)
        kernels = on_processor and self.encoder.suits_kernels
        alone = kernels or (on_processor and words < _FEW_WORDS)
        # The kernels take float32, whatever autocast the caller is under.
        precision = torch.autocast("cpu", enabled=False) if kernels else nullcontext()
        threads = one_thread() if alone else nullcontext()
        with torch.inference_mode(), use_kernels(kernels), precision, threads:
            yield

    def loss(self, sentences: Sequence[Sentence]) -> Tensor:
        states = self.encoder([sentence.words for sentence in sentences])
        return self.loss_against(self.targets(sentences), states)

    def targets(self, sentences: Sequence[Sentence]) -> Targets | None:
        """The part of `loss` that needs no weights, which training does in the background."""
        rows = [row for row, sentence in enumerate(sentences) if self.learns_from(sentence)]
        if not rows:
            return None
        annotated = [sentences[row] for row in rows]
        return Targets(np.array(rows), max(map(len, annotated)), self._targets(annotated))

    def loss_against(self, targets: Targets | None, states: Tensor) -> Tensor:
        """The rest of `loss`, from the encoder's output. It never waits for the device."""
        if targets is None:
            return 0 * states.sum()
        rows, size, values = to_device(targets, states.device)
        return self._loss(self.dropout(states.index_select(0, rows)[:, :size]), values)

    @staticmethod
    def learns_from(sentence: Sentence) -> bool:
        raise NotImplementedError

    def can_learn(self, sentences: Sequence[Sentence]) -> bool:
        """Whether the model has every label, tag and roleset of `sentences`."""
        raise NotImplementedError

    def extended(self: M, sentences: Sequence[Sentence]) -> M:
        """A model that can also give the labels of `sentences`, and keeps what this one learnt.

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
        """The settings that list labels, with those of `sentences` added at the end."""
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
        """Models read with the same `pool` share their encoder, if it is frozen and the same."""
        target = resolve_device(device)
        with storage.unpack(cls.file_stem, files, pool) as (settings, encoder, weights):
            model = cls(encoder, **settings)
            model.head.load_state_dict(weights)
        return model.to(target).eval()
