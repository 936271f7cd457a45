"""Defines what a teacher must offer, and two common ways for it to parse."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import torch
from torch import Tensor

from ...pipeline.parser.chart import best_trees
from ...pipeline.parser.model import Parser
from ...structures.trees import Extent
from ..fitting.batches import chart_cells, map_by_length
from ..fitting.streams import on_host
from ..text.corpus import Text
from ..text.lines import Line
from .words.table import WordTable

Parse = Callable[[Sequence[Line]], list[list[Extent]]]
# From a length n and the numbers of such sentences to [sentences, n + 1, n + 1], by start and end
ScoreSpans = Callable[[int, Tensor], Tensor]


@dataclass(frozen=True)
class TeacherContext:
    name: str
    text: Text
    folder: Path  # this teacher's own, for its checkpoints
    seed: int
    device: torch.device


class Teacher:
    """Learns from raw text, and then gives a tree for each of its sentences (`Line`s)."""

    # A kind that favours right-branching trees gets left-branching text mirrored.
    leans_right: ClassVar[bool] = False

    def prepare(self, context: TeacherContext) -> None:
        """Store what several teachers will read. This runs for each before any of them trains."""

    def train(self, context: TeacherContext) -> Parse:
        """Learn from `context.text`, or go on from the checkpoints of an earlier call.

        The result gives each line's phrases, as extents over its words without punctuation.
        """
        raise NotImplementedError

    def source_digest(self) -> str:
        """Return a hash of whatever the trees depend on besides the text and the settings."""
        return ""


def parse_by_parser(parser: Parser, lines: Sequence[Line]) -> list[list[Extent]]:
    """Parse lines with a trained parser, and take the punctuation out of its trees."""
    trees = parser.parse([line.tokens for line in lines])
    return [line.over_words(tree.chains()) for line, tree in zip(lines, trees, strict=True)]


def parse_by_chart(
    prepare: Callable[[WordTable, Sequence[Line]], ScoreSpans], device: torch.device
) -> Parse:
    """Return a function that parses by CKY, with the span scorer that `prepare` makes for lines."""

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
