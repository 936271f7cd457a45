"""Defines what every encoder offers, and the form in which it sees words."""

import unicodedata
from collections.abc import Sequence
from copy import deepcopy
from itertools import chain
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from ...errors import SettingError

Words = Sequence[str]

_PLAIN_MARKS = str.maketrans(
    dict.fromkeys("“”„‟«»", '"') | dict.fromkeys("‘’‚‛`´", "'") | {"—": "--", "–": "-", "‐": "-"}
)
MAX_WORD_CHARACTERS = 64
CASES = 4


def plain_form(word: str) -> str:
    """Return the word as the networks see it: with plain quotes and dashes, and not too long."""
    if len(word) > MAX_WORD_CHARACTERS:
        word = word[: MAX_WORD_CHARACTERS // 2] + word[-MAX_WORD_CHARACTERS // 2 :]
    if not word.isascii() or "`" in word:
        word = unicodedata.normalize("NFKC", word.translate(_PLAIN_MARKS))
    return word.replace("''", '"')


def letter_case(word: str) -> int:
    """Return 0 for a word without capitals, 1 for Title, 2 for UPPER and 3 for miXed."""
    if word == word.lower():
        return 0
    if word[1:] == word[1:].lower():
        return 1
    return 2 if word.isupper() else 3


class Encoder(nn.Module):
    """Maps sentences to one vector a word: [batch, longest sentence, width], zero on padding.

    A subclass is stored under its `kind`, by default its name, and loads wherever it is defined.
    """

    kinds: ClassVar[dict[str, type["Encoder"]]] = {}
    kind: ClassVar[str]
    width: int
    causal = False  # whether the vector of a word ignores later words
    frozen = False  # whether the weights are fixed in int8
    is_pooled = False  # whether it was loaded for several models, so that none may change it
    adapters: Any = None  # the `Adapters` that were trained into it, which can be stored instead
    rate_scale = 1.0  # the encoder's learning rate as a share of the heads'

    def __init_subclass__(cls) -> None:
        cls.kind = vars(cls).get("kind", cls.__name__)
        Encoder.kinds[cls.kind] = cls

    def settings(self) -> dict[str, Any]:
        """Return the constructor's arguments, as JSON values."""
        raise SettingError(
            f"{type(self).__name__} cannot be saved without a `settings` method, which returns "
            "its constructor's arguments as JSON values."
        )

    def forward(self, sentences: Sequence[Words]) -> Tensor:
        raise NotImplementedError

    def prepare(self, sentences: Sequence[Words]) -> Any:
        """Do the part of `forward` that needs no weights, as training does in the background."""
        return sentences

    def run(self, prepared: Any) -> Tensor:
        """Do the rest of `forward`, given what `prepare` made with its arrays on the device."""
        return self(prepared)

    def frozen_copy(self) -> "Encoder":
        """Return a smaller and faster form for inference, or this encoder if it has none."""
        return self

    def trainable_copy(self) -> "Encoder":
        """Return an encoder with these weights that training may change. It may be this one."""
        if not self.is_pooled:
            return self
        copy = deepcopy(self)
        copy.is_pooled = False
        return copy

    @property
    def device(self) -> torch.device:
        return next(chain(self.parameters(), self.buffers()), torch.empty(0)).device
