"""Decides which sentences of a corpus each epoch gets."""

import gzip
import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..files import digest
from ..pipeline.models.bundled import BUNDLED
from ..structures.sentences import Sentence

_GENERAL_TEXT = BUNDLED / "rehearsal" / "sentences.txt.gz"


class Source(NamedTuple):
    """Supplies each epoch's sentences, repeatably. `identity` changes whenever they would."""

    identity: str
    portion: Callable[[int], Sequence[Sentence]]


def cycled(sentences: Sequence[Sentence], share: float = 1.0, seed: int = 0) -> Source:
    """Return a source that gives each epoch the next `share` of the shuffled sentences."""
    order = random.Random(seed).sample(sentences, len(sentences))
    count = round(share * len(order))

    def portion(epoch: int) -> list[Sentence]:
        return [order[k % len(order)] for k in range(epoch * count, (epoch + 1) * count)]

    return Source(digest((order, count)), portion)


def bundled_sentences() -> list[tuple[str, ...]]:
    """Return the bundled sentences for rehearsal, about 65,000 words of general English."""
    lines = gzip.decompress(_GENERAL_TEXT.read_bytes()).decode().splitlines()
    return [tuple(line.split()) for line in lines]
