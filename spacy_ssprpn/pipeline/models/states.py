"""Encodes sentences once, into states that the caller passes from one model to the next."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ..encoders.base import Encoder, Words
from ..encoders.transformer import TransformerEncoder
from ..layers.basic import to_device
from .batching import batch_sizes, length_batches, windows


@dataclass(eq=False, repr=False, slots=True)
class States:
    """Holds an encoder's vectors for one sentence, as a run of rows in a table that many share.

    Cutting the rows out would cost a GPU a call for each sentence.
    """

    encoder: Encoder
    words: Words
    table: Tensor  # [1 + the words of many sentences, width]; row 0 is zero, and stands for padding
    start: int

    @property
    def vectors(self) -> Tensor:
        """Return the sentence's own rows, [words, width]."""
        return self.table[self.start : self.start + len(self.words)]

    def window(self, start: int, end: int) -> "States":
        if end - start == len(self.words):
            return self
        return States(self.encoder, self.words[start:end], self.table, self.start + start)


def encode(
    encoder: Encoder, sentences: Sequence[Words], known: Sequence[object] = ()
) -> list[States]:
    """Return each sentence's states. Those in `known` are reused if they fit encoder and words."""
    found = {
        index: states
        for index, (states, words) in enumerate(zip(known, sentences, strict=False))
        if isinstance(states, States) and states.encoder is encoder and states.words == words
    }
    if missing := [index for index in range(len(sentences)) if index not in found]:
        found.update(zip(missing, _run(encoder, [sentences[k] for k in missing]), strict=True))
    return [found[index] for index in range(len(sentences))]


def padded_states(batch: Sequence[States]) -> Tensor:
    """Return the states as [batch, words, width], with zeros on padding."""
    if len(batch) == 1:
        return batch[0].vectors[None]
    table = batch[0].table
    if any(states.table is not table for states in batch):
        return nn.utils.rnn.pad_sequence([states.vectors for states in batch], batch_first=True)
    return nn.functional.embedding(_rows(batch), table)


def _run(encoder: Encoder, sentences: Sequence[Words]) -> list[States]:
    device, starts = encoder.device, np.cumsum([1, *map(len, sentences)]).tolist()
    table = torch.empty(starts.pop(), encoder.width, device=device)
    found = [States(encoder, w, table, at) for w, at in zip(sentences, starts, strict=True)]
    parts = [states.window(*extent) for states in found for extent in windows(states.words)]
    # The heads and other encoders gain nothing by float16, and a user's own might overflow.
    halved = device.type == "cuda" and isinstance(encoder, TransformerEncoder)
    for indices in length_batches([len(part.words) for part in parts], batch_sizes(device).words):
        batch = [parts[index] for index in indices]
        with torch.autocast("cuda", torch.float16) if halved else nullcontext():
            vectors = encoder([part.words for part in batch])
        table.index_copy_(0, _rows(batch).flatten(), vectors.flatten(0, 1).float())
    table[0].zero_()
    return found


def _rows(batch: Sequence[States]) -> Tensor:
    """Return each word's row in the table, as [batch, words]."""
    starts, lengths = np.array([(each.start, len(each.words)) for each in batch]).T[..., None]
    steps = np.arange(lengths.max())
    return to_device((starts + steps) * (steps < lengths), batch[0].table.device)
