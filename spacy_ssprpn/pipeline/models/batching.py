"""Decides how much is done at once: batch sizes, and windows of long sentences."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from ...structures.trees import Extent
from ..encoders.base import Words
from ..layers.device import is_accelerator

MAX_WINDOW_WORDS = 160
# The words in a training batch on a processor, unless a config says otherwise.
TRAINING_WORDS = 700

_CUT_AFTER = {".": 3, "!": 3, "?": 3, "。": 3, ";": 2, ":": 2, ",": 1, "，": 1}


class BatchSizes(NamedTuple):
    characters: int  # that a command hands to a pipeline
    tokens: int  # that a component takes on, to sort their sentences by length
    words: int  # in a pass of the encoder, padding included
    frame_words: int  # predicates times words in a pass of the role head


# On a processor, larger calls gain little and swell the heap. An accelerator waits for the host's
# next call.
PROCESSOR = BatchSizes(characters=20_000, tokens=16_384, words=2048, frame_words=4096)
ACCELERATOR = BatchSizes(characters=300_000, tokens=65_536, words=32_768, frame_words=131_072)


def batch_sizes(device: torch.device) -> BatchSizes:
    return ACCELERATOR if is_accelerator(device) else PROCESSOR


def windows(words: Words) -> list[Extent]:
    """Cover the words with windows, each cut at the strongest punctuation in its second half."""
    extents = []
    start = 0
    while len(words) - start > MAX_WINDOW_WORDS:
        cuts = range(start + MAX_WINDOW_WORDS // 2, start + MAX_WINDOW_WORDS + 1)
        end = max(cuts, key=lambda cut: (_CUT_AFTER.get(words[cut - 1], 0), cut))
        extents.append((start, end))
        start = end
    return [*extents, (start, len(words))] if words else []


def length_batches(lengths: Sequence[float], budget: int) -> Iterator[list[int]]:
    """Yield indices in batches of like length, each within `budget` words with its padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def stretches(lengths: Sequence[int], budget: int) -> Iterator[slice]:
    """Split sentences into consecutive slices, each of which ends once it has `budget` words."""
    start = words = 0
    for end, length in enumerate(lengths, 1):
        words += length
        if words >= budget or end == len(lengths):
            yield slice(start, end)
            start, words = end, 0
