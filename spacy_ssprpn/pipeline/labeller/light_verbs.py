"""Follows a light verb's ARGM-PRR to the real predicate, as from "took" to "nap"."""

from collections.abc import Sequence
from dataclasses import replace

from ...structures.frames import Frame, ScoredFrame
from .network import Place

POINTER = "ARGM-PRR"
_LIKELY = 0.4


def nouns_pointed_at(frames: Sequence[tuple[int, ScoredFrame]]) -> list[Place]:
    """Return the last word of each likely ARGM-PRR that has no predicate in it yet."""
    taken = {(row, frame.predicate) for row, frame in frames}
    return sorted(
        {
            (row, end - 1)
            for row, frame in frames
            for (start, end), roles in frame.spans.items()
            if roles.get(POINTER, 0) > _LIKELY
            and taken.isdisjoint((row, word) for word in range(start, end))
        }
    )


def without_stray_pointers(frames: Sequence[Frame]) -> list[Frame]:
    """Drop the ARGM-PRR arguments of each frame in which one of them contains no predicate."""
    predicates = {frame.predicate for frame in frames}
    strays = {
        frame.predicate
        for frame in frames
        for start, end, label, _ in frame.arguments
        if label == POINTER and predicates.isdisjoint(range(start, end))
    }
    return [_without_pointers(frame) if frame.predicate in strays else frame for frame in frames]


def _without_pointers(frame: Frame) -> Frame:
    kept = tuple(each for each in frame.arguments if not each.label.endswith(POINTER))
    return replace(frame, arguments=kept)
