"""What a kind of teacher must offer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch

from ...decoding.chart import best_trees
from ...structures.trees import Extent
from ..batches import map_by_length
from ..lines import Line
from ..text import Text

Parse = Callable[[Sequence[Line]], list[list[Extent]]]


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

    def train(self, context: TeacherContext) -> Parse:
        """Learn from `context.text`, or go on from the checkpoints of an earlier call.

        The result gives each line's phrases, as extents over its words without punctuation.
        """
        raise NotImplementedError

    def source_digest(self) -> str:
        """Identifies whatever the trees depend on besides the text and the settings."""
        return ""


def parse_by_chart(score_spans: Callable[[list[Line]], np.ndarray]) -> Parse:
    """`score_spans` maps lines of one length n to [lines, n + 1, n + 1], by start and end."""

    def parse(lines: Sequence[Line]) -> list[list[Extent]]:
        def parse_batch(indices: list[int]) -> list[list[Extent]]:
            batch = [lines[index] for index in indices]
            with torch.no_grad():
                return best_trees(score_spans(batch), [len(line) for line in batch])

        return map_by_length(parse_batch, [len(line) for line in lines])

    return parse
