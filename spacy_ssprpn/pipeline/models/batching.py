"""How much is done at once on each device, windows of long sentences, and batches by length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from ...structures.trees import Extent
from ..encoders.base import Words
from ..layers.device import is_wide

MAX_WINDOW_WORDS = 160

_CUT_AFTER = {".": 3, "!": 3, "?": 3, "。": 3, ";": 2, ":": 2, ",": 1, "，": 1}


class BatchSizes(NamedTuple):
    characters: int  # that a command hands to a pipeline
    tokens: int  # that a component takes on, to sort their sentences by length
    words: int  # in a pass of the encoder, padding included
    frame_words: int  # predicates times words in a pass of the role head


# On a processor, larger calls gain little and swell the heap. An accelerator waits for the host's
# next call.
NARROW = BatchSizes(characters=20_000, tokens=16_384, words=1024, frame_words=2048)
WIDE = BatchSizes(characters=300_000, tokens=65_536, words=32_768, frame_words=131_072)


def batch_sizes(device: torch.device) -> BatchSizes:
    return WIDE if is_wide(device) else NARROW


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
    """Indices in batches of like length, each within `budget` words, padding included."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
