"""Defines what the parts of the check share: the device, the text, and a comparison."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch

from ...pipeline.encoders.base import Words
from ...pipeline.layers.device import as_if_accelerator
from ...training.sources import bundled_sentences

CPU = torch.device("cpu")


class Difference(NamedTuple):
    """Holds the difference between the device and the CPU, as a share of the CPU's value."""

    name: str
    size: float
    limit: float

    @property
    def passes(self) -> bool:
        return self.size <= self.limit

    def __str__(self) -> str:
        verdict = "ok" if self.passes else "FAILED"
        return f"{self.name}: difference {self.size:.2g}, limit {self.limit:g}, {verdict}"


Finding = Difference | str


@dataclass(frozen=True)
class Trial:
    """Holds the device to check, and the sentences and settings to check it with."""

    device: torch.device
    sentences: Sequence[Words]  # these are timed
    compared: int = 200  # so many of them also run on the CPU
    epochs: int = 4  # of each teacher
    compile: bool = False

    @classmethod
    def of(cls, device: torch.device, compile: bool = False) -> "Trial":
        if device.type == "cpu":
            return cls(device, bundled_sentences()[:500], epochs=2, compile=compile)
        return cls(device, bundled_sentences(), compile=compile)

    def tested_path(self) -> AbstractContextManager[object]:
        """Take the GPU's code path even on a CPU, which would otherwise agree with itself."""
        return as_if_accelerator() if self.device.type == "cpu" else nullcontext()

    def seconds(self, work: Callable[..., object], *arguments: Any) -> float:
        """Time `work`, which must end by reading a result from the device."""
        began = time.perf_counter()
        work(*arguments)
        return time.perf_counter() - began
