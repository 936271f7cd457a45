"""Registers the encoders that a config can name. Each is built when training data arrives."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from spacy import registry

from ...errors import SettingError
from .adapters import load_with_adapters
from .base import Encoder, Words
from .convolution import ConvolutionEncoder
from .pretrained import load_pretrained
from .recurrent import LstmEncoder
from .vocabulary import frequent_words

EncoderBuilder = Callable[[Sequence[Words]], Encoder]


@registry.architectures("spacy_ssprpn.ConvolutionEncoder.v1")
def convolution_encoder(
    vocabulary_size: int = 10_000,
    min_count: int = 2,
    embedding_width: int = 100,
    width: int = 300,
    look_back: int = 5,
    dropout: float = 0.2,
    batch_norm: bool = False,
) -> EncoderBuilder:
    make = partial(
        ConvolutionEncoder,
        embedding_width=embedding_width,
        width=width,
        look_back=look_back,
        dropout=dropout,
        batch_norm=batch_norm,
    )
    return partial(_from_scratch, make, vocabulary_size, min_count)


@registry.architectures("spacy_ssprpn.LstmEncoder.v1")
def lstm_encoder(
    vocabulary_size: int = 20_000,
    min_count: int = 2,
    embedding_width: int = 128,
    width: int = 256,
    depth: int = 2,
    dropout: float = 0.3,
    word_dropout: float = 0.15,
) -> EncoderBuilder:
    make = partial(
        LstmEncoder,
        embedding_width=embedding_width,
        width=width,
        depth=depth,
        dropout=dropout,
        word_dropout=word_dropout,
    )
    return partial(_from_scratch, make, vocabulary_size, min_count)


@registry.architectures("spacy_ssprpn.TransformerEncoder.v1")
def transformer_encoder(
    name: str,
    depth: int | None = None,
    revision: str | None = None,
    vocabulary_size: int | None = None,
    dropout: float = 0.1,
    word_dropout: float = 0.05,
    rate_scale: float = 0.1,
    adapter_rank: int | None = None,
    first_adapted_layer: int = 0,
    unspaced_scripts: bool = False,
) -> EncoderBuilder:
    settings: dict[str, Any] = {
        "dropout": dropout,
        "word_dropout": word_dropout,
        "rate_scale": rate_scale,
        "unspaced_scripts": unspaced_scripts,
    }
    if adapter_rank is not None:
        if vocabulary_size:
            raise SettingError("Adapters need the whole encoder, so leave vocabulary_size out.")
        adapters = {"revision": revision, "rank": adapter_rank, "first_layer": first_adapted_layer}
        return partial(_adapted, name, depth, settings | adapters)
    choices = {"revision": revision, "vocabulary_size": vocabulary_size}
    return partial(_pretrained, name, depth, settings | choices)


def _from_scratch(
    make: Callable[[list[str]], Encoder], size: int, min_count: int, sentences: Sequence[Words]
) -> Encoder:
    return make(frequent_words(sentences, size, min_count))


def _pretrained(
    name: str, depth: int | None, settings: dict[str, Any], sentences: Sequence[Words]
) -> Encoder:
    return load_pretrained(name, depth, sentences=sentences, **settings)


def _adapted(
    name: str, depth: int | None, settings: dict[str, Any], sentences: Sequence[Words]
) -> Encoder:
    return load_with_adapters(name, depth, **settings)
