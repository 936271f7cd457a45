"""What the parts of the check share: the device, the text, and the form of a comparison."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import NamedTuple

import torch

from ...pipeline.encoders.base import Words
from ...pipeline.layers.device import as_if_accelerator
from ...training.finetuning.run import bundled_sentences

CPU = torch.device("cpu")


class Difference(NamedTuple):
    """Between the device and the CPU, as a share of the CPU's value."""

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
    """`sentences` are timed. The first `compared` of them also run on the CPU.

    `epochs` is how long each teacher trains.
    """

    device: torch.device
    sentences: Sequence[Words]
    compared: int = 200
    epochs: int = 4
    compile: bool = False

    @classmethod
    def of(cls, device: torch.device, compile: bool = False) -> "Trial":
        if device.type == "cpu":
            return cls(device, bundled_sentences()[:500], epochs=2, compile=compile)
        return cls(device, bundled_sentences(), compile=compile)

    def tested_path(self) -> AbstractContextManager[object]:
        """The CPU would always agree with itself, so it is compared on the path that GPUs take."""
        return as_if_accelerator() if self.device.type == "cpu" else nullcontext()

    def clock(self) -> float:
        """Seconds, once the device has done all that it was given."""
        if self.device.type != "cpu":
            torch.accelerator.synchronize(self.device)
        elif torch.get_num_threads() == 1:
            return time.process_time()
        return time.perf_counter()

    def seconds(self, work: Callable[[], object]) -> float:
        began = self.clock()
        work()
        return self.clock() - began
