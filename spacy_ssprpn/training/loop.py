"""Runs the training loop, which shows progress and goes on where it was after a kill."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from tqdm import tqdm

from ..pipeline.layers.device import is_accelerator
from ..pipeline.models.optimiser import check_finite, make_optimiser, mixed_precision, take_step
from .checkpoint import Position, load_checkpoint, save_checkpoint
from .feeding import feed

CHECKPOINT_SECONDS = 120
# A GPU can finish an epoch sooner than it can be scored and saved.
GPU_REPORT_SECONDS = 30
# Trains on a batch at a rate, and gives the loss and the gradient's norm.
Step = Callable[[Any, float | Tensor], tuple[Tensor, Tensor]]


@dataclass(frozen=True)
class Schedule:
    """Sets the epochs and the optimiser. The rate climbs for `warm_up` of the run, then falls."""

    epochs: int
    rate: float = 2e-3
    warm_up: float = 0.05
    final_share: float = 0.0
    weight_decay: float = 0.01
    betas: tuple[float, float] = (0.9, 0.98)
    max_norm: float = 1.0
    bfloat16: bool = True
    seed: int = 0

    def rate_at(self, progress: float) -> float:
        if progress < self.warm_up:
            return self.rate * progress / self.warm_up
        left = (1 - progress) / (1 - self.warm_up)
        return self.rate * (self.final_share + (1 - self.final_share) * left)


def fit(
    module: nn.Module,
    batches: Callable[[int], Sequence[Any]],
    loss: Callable[[Any], Tensor],
    schedule: Schedule,
    checkpoint: Path | None = None,
    run: str = "",
    report: Callable[[], str] | None = None,
    title: str = "training",
    prepare: Callable[[Any], Any] | None = None,
    launch: Callable[[Step], Step] = lambda step: step,
) -> None:
    """Train `module` in place, and leave it in evaluation mode.

    `batches(epoch)` must give the same batches whenever it is asked. `run` identifies the data
    and settings beyond `schedule`. `report` adds scores to the line printed after each epoch.
    `prepare` turns a batch into what `loss` takes. Beside a GPU, other processes run it.
    `launch` may replace the step with a quicker way to take it.
    """
    device = next(module.parameters()).device
    on_gpu = is_accelerator(device)
    optimiser = make_optimiser(module, schedule.weight_decay, schedule.betas)
    run = f"{run} {asdict(schedule)}"
    start = Position()
    if checkpoint and checkpoint.exists():
        start = load_checkpoint(checkpoint, run, module, optimiser)
        _say(f"{title}: resuming after {start.epoch} epochs and {start.batch} batches")

    norms = torch.zeros((), device=device)
    epochs = range(start.epoch, schedule.epochs)
    saved = time.monotonic()
    tally = _MeanLoss(device)

    def save(position: Position) -> float:
        check_finite(norms, schedule.rate)
        if checkpoint:
            save_checkpoint(checkpoint, run, position, module, optimiser)
        return time.monotonic()

    @launch
    def learn(batch: Any, rate: float | Tensor) -> tuple[Tensor, Tensor]:
        with mixed_precision(module, schedule.bfloat16):
            value = loss(batch)
        value.backward()
        return value.detach(), take_step(optimiser, rate, schedule.max_norm, wait=not on_gpu)

    fed = feed(batches, prepare, epochs, start.batch, in_background=on_gpu)
    for epoch, (count, left) in zip(epochs, fed, strict=True):
        first = start.batch if epoch == start.epoch else 0
        heading = f"{title}: epoch {epoch + 1}/{schedule.epochs}"
        module.train()
        shown = tqdm(left, heading, count - first, unit="batch", leave=False, disable=None)
        for step, batch in enumerate(shown, first):
            if time.monotonic() - saved > CHECKPOINT_SECONDS:
                saved = save(Position(epoch, step))
            # Seeding each step makes dropout the same with and without an interruption.
            _seed(device, hash((schedule.seed, epoch, step)) % 2**32)
            rate = schedule.rate_at((epoch + (step + 0.5) / count) / schedule.epochs)
            value, norm = learn(batch, rate)
            norms += norm
            tally.add(value)
        if not on_gpu or epoch == epochs[-1]:
            saved = save(Position(epoch + 1, 0))
        if not on_gpu or epoch == epochs[-1] or tally.seconds > GPU_REPORT_SECONDS:
            check_finite(norms, schedule.rate)
            module.eval()
            line = f"{heading}, {tally}"
            _say(f"{line}, {report()}" if report else line)
            tally = _MeanLoss(device)
    module.eval()


def _seed(device: torch.device, seed: int) -> None:
    """Seed this device alone, since seeding them all takes longer than a small step."""
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        torch.cuda.default_generators[device.index].manual_seed(seed)
    elif device.type != "cpu":
        torch.manual_seed(seed)


class _MeanLoss:
    """Keeps the mean loss and the time since the last report. The sum stays on the device."""

    def __init__(self, device: torch.device) -> None:
        self.total, self.steps = torch.zeros((), device=device), 0
        self.began = time.monotonic()

    def add(self, loss: Tensor) -> None:
        self.total += loss.detach()
        self.steps += 1

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began

    def __str__(self) -> str:
        return f"loss {self.total.item() / max(1, self.steps):.3f}, {self.seconds:.0f} s"


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
