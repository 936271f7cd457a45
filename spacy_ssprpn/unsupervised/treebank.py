"""A parser from gold trees alone, where there are many of them or there is no text."""

from collections.abc import Iterable, Sequence
from itertools import chain
from statistics import fmean

import torch

from ..errors import SettingError
from ..files import digest, file_digest
from ..pipeline.encoders.base import Words
from ..pipeline.layers.device import resolve_device
from ..pipeline.models.optimiser import multiply_in_int8
from ..pipeline.parser.model import Parser
from ..structures.sentences import Sentence
from ..training.loop import Schedule
from ..training.sources import Source
from ..training.supervised import train_models
from .records import fingerprint
from .settings import Settings, TreebankSettings, resolve
from .staleness import encoder_files
from .substitution import substituted


def treebank_settings(settings: Settings) -> TreebankSettings:
    if settings.treebank is None:
        raise SettingError("The config has no [treebank] section; copy that of two-cores.cfg.")
    return settings.treebank


def treebank_key(settings: Settings, gold: Sequence[Sentence], text: object, seed: int) -> str:
    """`text` identifies the further sentences that `treebank_parser` is given."""
    own = treebank_settings(settings)
    files = sorted(map(file_digest, encoder_files(own.encoder, settings.run.code)))
    return fingerprint(own.model_dump(), files, digest(gold), text, settings.text.lang, seed)


def epoch_words(settings: Settings, gold: Sequence[Sentence]) -> int:
    return round(fmean(map(len, gold)) * (len(gold) + treebank_settings(settings).substituted))


def treebank_parser(
    settings: Settings, gold: Sequence[Sentence], text: Iterable[Words], key: str, seed: int
) -> Parser:
    """Each epoch has the trees and new substitutions. `text` only adds to the vocabulary."""
    own = treebank_settings(settings)
    torch.manual_seed(seed)
    words = chain((s.words for s in gold), text)
    parser = Parser.create(resolve(own.encoder, "treebank.encoder")(words), gold)
    parser.to(resolve_device(settings.run.device))
    multiply_in_int8(parser)

    def portion(epoch: int) -> list[Sentence]:
        return [*gold, *substituted(gold, own.substituted, hash((seed, epoch)))]

    train_models(
        [parser],
        [Source(key, portion)],
        Schedule(own.training.epochs, own.training.rate, seed=seed),
        round(own.training.batch_size * fmean(map(len, gold))),
        settings.run.folder / "treebank" / key / "parser.safetensors",
    )
    return parser
