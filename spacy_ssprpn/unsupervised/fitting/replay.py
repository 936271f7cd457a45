"""Replays training steps from CUDA graphs, with no wait for the host in between.

The teachers' networks are so small that launching their kernels takes far longer than running
them. A graph launches a whole step at once: loss, gradient, clipping and update.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ...structures.collector import collector_paused
from ...training.loop import Schedule, Step, fit
from .batches import Rows
from .streams import giving_way, own_stream

_STEPS_AHEAD = 16


def fit_rows(
    module: nn.Module,
    batches: Callable[[int], Sequence[Rows]],
    loss: Callable[[Any, Any], Tensor],
    schedule: Schedule,
    checkpoint: Path | None,
    title: str,
    report: Callable[[], str] | None = None,
) -> None:
    """Train `module` on a `loss` that takes the length and the sentence numbers of a batch.

    With a length, the numbers are on the device, and the loss must run the same operations for all
    batches of one shape and read nothing back. Without one, they are an array, and it is free.
    """
    device = next(module.parameters()).device

    def placed(epoch: int) -> list[Rows]:
        made = batches(epoch)
        joined = torch.cat([torch.from_numpy(rows.numbers) for rows in made]).to(device)
        parts = joined.split([len(rows.numbers) for rows in made])
        return [r._replace(numbers=n) if r.length else r for r, n in zip(made, parts, strict=True)]

    def launch(step: Step) -> Step:
        return _Replayed(step, device) if device.type == "cuda" else step

    def step_loss(rows: Rows) -> Tensor:
        return loss(*rows)

    with own_stream(device):
        fit(module, placed, step_loss, schedule, checkpoint, "", report, title, launch=launch)


class _Replayed:
    """Runs the first step of each shape as usual, records the second, and replays the rest."""

    def __init__(self, step: Step, device: torch.device) -> None:
        self.step, self.rate = step, torch.zeros((), device=device)
        self.pool = torch.cuda.graph_pool_handle()
        self.seen: set[tuple[int, int]] = set()
        self.graphs: dict[tuple[int, int], tuple[torch.cuda.CUDAGraph, Tensor, Any]] = {}
        self.taken, self.queued = 0, torch.cuda.Event()

    def __call__(self, rows: Rows, rate: float | Tensor) -> tuple[Tensor, Tensor]:
        self._keep_pace()
        self.rate.fill_(rate)
        if rows.length is None:
            return self.step(rows, self.rate)
        shape = (rows.length, len(rows.numbers))
        if shape not in self.seen:
            self.seen.add(shape)
            return self.step(rows, self.rate)
        if shape not in self.graphs:
            self.graphs[shape] = self._record(rows._replace(numbers=rows.numbers.clone()))
        graph, numbers, results = self.graphs[shape]
        numbers.copy_(rows.numbers)
        graph.replay()
        return results

    def _record(self, rows: Rows) -> tuple[torch.cuda.CUDAGraph, Tensor, Any]:
        graph = torch.cuda.CUDAGraph()
        # Collecting an older graph in the middle of a recording would spoil it.
        with collector_paused():
            graph.capture_begin(self.pool, capture_error_mode="thread_local")
            try:
                return graph, rows.numbers, self.step(rows, self.rate)
            finally:
                graph.capture_end()

    def _keep_pace(self) -> None:
        """Give other teachers a turn while the GPU runs the steps that are queued."""
        self.taken += 1
        if self.taken % _STEPS_AHEAD == 0:
            earlier, self.queued = self.queued, torch.cuda.Event(blocking=True)
            self.queued.record()
            with giving_way():
                earlier.synchronize()
