"""Decides which sentences of a corpus each epoch gets."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..files import digest
from ..structures.sentences import Sentence


class Source(NamedTuple):
    """Gives an epoch's sentences, the same each time. `identity` changes whenever they would."""

    identity: str
    portion: Callable[[int], Sequence[Sentence]]


def cycled(sentences: Sequence[Sentence], share: float = 1.0, seed: int = 0) -> Source:
    """Return a source that gives each epoch the next `share` of the shuffled sentences."""
    order = random.Random(seed).sample(sentences, len(sentences))
    count = round(share * len(order))

    def portion(epoch: int) -> list[Sentence]:
        return [order[k % len(order)] for k in range(epoch * count, (epoch + 1) * count)]

    return Source(digest((order, count)), portion)
