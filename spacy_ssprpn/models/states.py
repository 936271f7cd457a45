"""An encoder's output, which the caller may pass from one model to another on that encoder."""

from collections.abc import Mapping, Sequence

from torch import Tensor, nn

from ..networks.encoders.base import Encoder, Words

# The words of a sentence or window -> [words, width]
States = dict[tuple[str, ...], Tensor]
KnownStates = Mapping[tuple[str, ...], Tensor]


def encode(encoder: Encoder, sentences: Sequence[Words], known: KnownStates | None) -> Tensor:
    """[batch, words, width]. The encoder runs only on the sentences that `known` lacks."""
    if not known:
        return encoder(sentences)
    kept = [known.get(tuple(words)) for words in sentences]
    missing = [words for words, states in zip(sentences, kept, strict=True) if states is None]
    fresh = iter(encoder(missing) if missing else ())
    rows = [
        next(fresh)[: len(words)] if states is None else states
        for words, states in zip(sentences, kept, strict=True)
    ]
    return nn.utils.rnn.pad_sequence(rows, batch_first=True)


def by_sentence(sentences: Sequence[Words], states: Tensor) -> States:
    return {tuple(w): row[: len(w)].clone() for w, row in zip(sentences, states, strict=True)}
