"""Keeps sentences as flat arrays, from which a device gathers a batch with no Python loop."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ...text.corpus import Text
from ...text.lines import Line

_latest: dict[tuple[str, bool], "WordTable"] = {}


@dataclass(frozen=True, eq=False)
class WordTable:
    """Holds the words of all sentences, end to end. A word's index here is called its place."""

    spellings: list[str]
    words: np.ndarray  # indices into `spellings`
    opens: np.ndarray  # whether punctuation or its sentence's start comes before the word
    lengths: np.ndarray  # one a sentence

    @classmethod
    def of(cls, lines: Iterable[Line]) -> "WordTable":
        known: dict[str, int] = {}
        words, opens, lengths = array("i"), array("b"), array("i")
        for line in lines:
            words.extend([known.setdefault(word, len(known)) for word in line.words])
            opens.extend(line.breaks[: len(line)])
            lengths.append(len(line))
        return cls(list(known), np.array(words), np.array(opens, dtype=bool), np.array(lengths))

    @cached_property
    def closes(self) -> np.ndarray:
        return np.roll(self.opens, -1)

    @cached_property
    def starts(self) -> np.ndarray:
        return self.lengths.cumsum() - self.lengths

    @cached_property
    def counts(self) -> np.ndarray:
        """Return how often each spelling occurs."""
        return np.bincount(self.words, minlength=len(self.spellings))

    def numbered(self, number: Callable[[str], int]) -> np.ndarray:
        return np.array([number(word) for word in self.spellings], dtype=np.int32)[self.words]

    def places(self, sentences: np.ndarray) -> np.ndarray:
        """Return the places [sentences, words] of some sentences of one length."""
        return self.starts[sentences, None] + np.arange(self.lengths[sentences[0]])

    def by_length(self, words: int = 20_000) -> Iterator[np.ndarray]:
        """Yield the places of all sentences, about so many `words` at a time."""
        for length in np.unique(self.lengths[self.lengths > 0]):
            group = np.flatnonzero(self.lengths == length)
            parts = min(len(group), 1 + len(group) * int(length) // words)
            yield from map(self.places, np.array_split(group, parts))


def table_of(text: Text) -> WordTable:
    """Return the text's table, which all the teachers of a process share."""
    key = (text.stats.digest, text.is_mirrored)
    if key not in _latest:
        _latest.clear()
        _latest[key] = WordTable.of(text)
    return _latest[key]


class Columns:
    """Keeps arrays with a value for each word on a device, and cuts batches from them."""

    def __init__(
        self, lengths: np.ndarray, columns: Sequence[np.ndarray], device: torch.device
    ) -> None:
        self.starts, self.lengths, *self.columns = (
            torch.from_numpy(values).to(device)
            for values in (lengths.cumsum() - lengths, lengths, *columns)
        )

    def take(self, length: int, numbers: Tensor) -> list[Tensor]:
        """Return each column as [sentences, length]. A shorter sentence runs on into the next."""
        steps = torch.arange(length, device=numbers.device)
        places = (self.starts[numbers, None] + steps) % len(self.columns[0])
        return [column[places] for column in self.columns]
