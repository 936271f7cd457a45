"""An encoder's output, which the caller may pass from one model to another on that encoder."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from ..encoders.base import Encoder, Words
from ..encoders.transformer import TransformerEncoder
from ..layers.basic import pad_ids

# A batch's states, [batch, words, width], and a row of it. Cutting the row out would cost a GPU
# several calls for each sentence.
Row = tuple[Tensor, int]
# The words of a sentence or window -> where its states are
States = dict[tuple[str, ...], Row]
KnownStates = Mapping[tuple[str, ...], Row]


def encode(
    encoder: Encoder, sentences: Sequence[Words], known: KnownStates | None = None
) -> Tensor:
    """[batch, words, width]. The encoder runs only on the sentences that `known` lacks."""
    if not known:
        return _run(encoder, sentences)
    missing = [words for words in sentences if tuple(words) not in known]
    fresh = by_sentence(missing, _run(encoder, missing)) if missing else {}
    rows = [known.get(words) or fresh[words] for words in map(tuple, sentences)]
    return _gather(rows, max(map(len, sentences)))


def by_sentence(sentences: Sequence[Words], states: Tensor) -> States:
    return {tuple(words): (states, row) for row, words in enumerate(sentences)}


def _run(encoder: Encoder, sentences: Sequence[Words]) -> Tensor:
    """Under CUDA the transformer multiplies in float16.

    The heads and other encoders are too small to gain by it, and a user's own might overflow.
    """
    if not isinstance(encoder, TransformerEncoder) or encoder.device.type != "cuda":
        return encoder(sentences)
    with torch.autocast("cuda", torch.float16):
        return encoder(sentences).float()


def _gather(rows: Sequence[Row], size: int) -> Tensor:
    moves: dict[Tensor, list[tuple[int, int]]] = {}
    for place, (batch, row) in enumerate(rows):
        moves.setdefault(batch, []).append((place, row))
    first = rows[0][0]
    if moves[first] == [(row, row) for row in range(len(rows))]:
        return first[: len(rows), :size]
    states = first.new_zeros(len(rows), size, first.shape[2])
    for batch, pairs in moves.items():
        places, sources = pad_ids(list(zip(*pairs, strict=True)), batch.device)
        words = min(size, batch.shape[1])
        states[:, :words].index_copy_(0, places, batch[:, :words].index_select(0, sources))
    return states
