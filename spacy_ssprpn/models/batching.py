"""Cutting long sentences into windows, and grouping sentences by length."""

from collections.abc import Iterator, Sequence

import torch

from ..networks.device import is_wide
from ..networks.encoders.base import Words
from ..structures.trees import Extent

MAX_WINDOW_WORDS = 160
# A processor is fastest on what fits its cache. An accelerator waits for the host's next call.
BATCH_WORDS, WIDE_BATCH_WORDS = 1024, 32_768

_CUT_AFTER = {".": 3, "!": 3, "?": 3, "。": 3, ";": 2, ":": 2, ",": 1, "，": 1}


def batch_words(device: torch.device) -> int:
    """The words in one batch of inference, padding included."""
    return WIDE_BATCH_WORDS if is_wide(device) else BATCH_WORDS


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


def length_batches(lengths: Sequence[float], budget: int = BATCH_WORDS) -> Iterator[list[int]]:
    """Indices in batches of like length, each within `budget` words, padding included."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
