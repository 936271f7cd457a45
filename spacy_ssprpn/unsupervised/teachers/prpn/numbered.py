"""A text's word numbers on the device, in the batches that PRPN reads."""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from ....pipeline.encoders.base import Words
from ....pipeline.encoders.vocabulary import END, PADDING, START
from ...batches import Rows, even_batches
from ..table import Columns
from .network import Prpn

# Each shape of batch is a graph that a GPU must record.
_GPU_LENGTH_STEP = 4


class NumberedText:
    def __init__(self, network: Prpn, sentences: Iterable[Words]) -> None:
        known: dict[str, int] = {}
        words, lengths = array("i"), array("i")
        for sentence in sentences:
            words.extend([known.setdefault(word, len(known)) for word in sentence])
            lengths.append(len(sentence))
        ids = np.array(network.encoder.vocabulary.ids(list(known)), dtype=np.int32)[words]
        self.network, self.lengths = network, np.array(lengths)
        self.columns = Columns(self.lengths, [ids], network.encoder.device)

    def batches(self, size: int, seed: Sequence[int], max_length: int | None = None) -> list[Rows]:
        step = 1 if self.network.encoder.device.type == "cpu" else _GPU_LENGTH_STEP
        return even_batches(self.lengths, size, seed, max_length, step)

    def loss(self, length: int, numbers: Tensor) -> Tensor:
        (words,) = self.columns.take(length + 1, numbers)
        beyond = torch.arange(length + 1, device=words.device) - self.columns.lengths[numbers, None]
        ids = words.long().masked_fill(beyond == 0, END).masked_fill(beyond > 0, PADDING)
        return self.network.loss(torch.nn.functional.pad(ids, (1, 0), value=START))
