"""A training loop that shows progress, and after a kill goes on as if nothing had happened."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn
from tqdm import tqdm

from .checkpoint import Position, load_checkpoint, save_checkpoint
from .optimiser import make_optimiser, mixed_precision, take_step

Batch = TypeVar("Batch")
CHECKPOINT_SECONDS = 120


@dataclass(frozen=True)
class Schedule:
    """The rate climbs for the `warm_up` share of training, then falls to `final_share` of it."""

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
    batches: Callable[[int], Sequence[Batch]],
    loss: Callable[[Batch], Tensor],
    schedule: Schedule,
    checkpoint: Path | None = None,
    run: str = "",
    report: Callable[[], str] | None = None,
    title: str = "training",
) -> None:
    """Train `module` in place, and leave it in evaluation mode.

    `batches(epoch)` must give the same batches whenever it is asked. `run` identifies the data
    and settings beyond `schedule`. `report` adds scores to the line printed after each epoch.
    """
    optimiser = make_optimiser(module, schedule.weight_decay, schedule.betas)
    run = f"{run} {asdict(schedule)}"
    start = Position()
    if checkpoint and checkpoint.exists():
        start = load_checkpoint(checkpoint, run, module, optimiser)
        _say(f"{title}: resuming after {start.epoch} epochs and {start.batch} batches")

    def save(position: Position) -> float:
        if checkpoint:
            save_checkpoint(checkpoint, run, position, module, optimiser)
        return time.monotonic()

    saved = time.monotonic()
    for epoch in range(start.epoch, schedule.epochs):
        began, total = time.process_time(), 0.0
        data = batches(epoch)
        steps = range(start.batch if epoch == start.epoch else 0, len(data))
        heading = f"{title}: epoch {epoch + 1}/{schedule.epochs}"
        module.train()
        for step in tqdm(steps, heading, unit="batch", leave=False, disable=None):
            if time.monotonic() - saved > CHECKPOINT_SECONDS:
                saved = save(Position(epoch, step))
            # Seeding each step makes dropout the same with and without an interruption.
            torch.manual_seed(hash((schedule.seed, epoch, step)) % 2**32)
            with mixed_precision(module, schedule.bfloat16):
                value = loss(data[step])
            value.backward()
            progress = (epoch + (step + 0.5) / len(data)) / schedule.epochs
            take_step(optimiser, schedule.rate_at(progress), schedule.max_norm)
            total += value.item()
        saved = save(Position(epoch + 1, 0))
        module.eval()
        line = f"{heading}, loss {total / max(1, len(steps)):.3f}, "
        line += f"{time.process_time() - began:.0f} CPU s"
        _say(f"{line}, {report()}" if report else line)
    module.eval()


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
