"""Sentences as flat arrays, from which a batch is gathered on the device with no Python loop."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ..lines import Line
from ..text import Text

_latest: dict[tuple[str, bool], "WordTable"] = {}


@dataclass(frozen=True, eq=False)
class WordTable:
    """The words of all sentences, end to end. A word's index here is its place."""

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
        """Of each spelling."""
        return np.bincount(self.words, minlength=len(self.spellings))

    def numbered(self, number: Callable[[str], int]) -> np.ndarray:
        return np.array([number(word) for word in self.spellings], dtype=np.int32)[self.words]

    def places(self, sentences: np.ndarray) -> np.ndarray:
        """[sentences, words], for sentences of one length."""
        return self.starts[sentences, None] + np.arange(self.lengths[sentences[0]])

    def by_length(self, words: int = 20_000) -> Iterator[np.ndarray]:
        """The places of all sentences, about so many `words` at a time."""
        for length in np.unique(self.lengths[self.lengths > 0]):
            group = np.flatnonzero(self.lengths == length)
            parts = min(len(group), 1 + len(group) * int(length) // words)
            yield from map(self.places, np.array_split(group, parts))


def table_of(text: Text) -> WordTable:
    """Read once for all the teachers of a process."""
    key = (text.stats.digest, text.is_mirrored)
    if key not in _latest:
        _latest.clear()
        _latest[key] = WordTable.of(text)
    return _latest[key]


class Columns:
    """Values that each word of some sentences has, on a device."""

    def __init__(
        self, lengths: np.ndarray, columns: Sequence[np.ndarray], device: torch.device
    ) -> None:
        self.starts, self.lengths, *self.columns = (
            torch.from_numpy(values).to(device)
            for values in (lengths.cumsum() - lengths, lengths, *columns)
        )

    def take(self, length: int, numbers: Tensor) -> list[Tensor]:
        """Each is [sentences, length]. A shorter sentence runs on into those after it."""
        steps = torch.arange(length, device=numbers.device)
        places = (self.starts[numbers, None] + steps) % len(self.columns[0])
        return [column[places] for column in self.columns]
