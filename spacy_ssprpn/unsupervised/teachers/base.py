"""What a kind of teacher must offer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import torch
from torch import Tensor

from ...pipeline.parser.chart import best_trees
from ...structures.trees import Extent
from ..batches import CHART_CELLS, map_by_length
from ..lines import Line
from ..text import Text
from ..turns import on_host
from .table import WordTable

Parse = Callable[[Sequence[Line]], list[list[Extent]]]
# From a length n and the numbers of such sentences to [sentences, n + 1, n + 1], by start and end
ScoreSpans = Callable[[int, Tensor], Tensor]
_GPU_CHART_CELLS = 400_000


@dataclass(frozen=True)
class TeacherContext:
    """`folder` is this teacher's own, for its checkpoints."""

    name: str
    text: Text
    folder: Path
    seed: int
    device: torch.device


class Teacher:
    # A kind that favours right-branching trees gets left-branching text mirrored.
    leans_right: ClassVar[bool] = False
    parses_new_text: ClassVar[bool] = True

    def prepare(self, context: TeacherContext) -> None:
        """Store what several teachers will read. They are called in turn, before any trains."""

    def train(self, context: TeacherContext) -> Parse:
        """Learn from `context.text`, or go on from the checkpoints of an earlier call.

        The result gives each line's phrases, as extents over its words without punctuation.
        """
        raise NotImplementedError

    def source_digest(self) -> str:
        """Identifies whatever the trees depend on besides the text and the settings."""
        return ""


def chart_cells(device: torch.device) -> int:
    """How large a batch to parse at once."""
    return CHART_CELLS if device.type == "cpu" else _GPU_CHART_CELLS


def parse_by_chart(
    prepare: Callable[[WordTable, Sequence[Line]], ScoreSpans], device: torch.device
) -> Parse:
    """`prepare` does what can be done for all the words of some lines at once."""

    @torch.no_grad()
    def parse(lines: Sequence[Line]) -> list[list[Extent]]:
        table = WordTable.of(lines)
        score_spans, lengths = prepare(table, lines), table.lengths.tolist()

        def parse_batch(indices: list[int]) -> list[list[Extent]]:
            length = lengths[indices[0]]
            scores = score_spans(length, torch.tensor(indices, device=device))
            return best_trees(on_host(scores), [length] * len(indices))

        return map_by_length(parse_batch, lengths, chart_cells(device))

    return parse
