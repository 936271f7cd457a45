"""From an unlabelled student and a few gold trees to a labelled parser."""

import random
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import torch

from ..annotations.corpus import read_corpus
from ..annotations.readers.brackets import read_trees
from ..annotations.readers.convert import read_any
from ..errors import InputError
from ..pipeline.encoders.recurrent import LstmEncoder
from ..pipeline.encoders.vocabulary import frequent_words
from ..pipeline.layers.device import resolve_device
from ..pipeline.parser.model import Parser
from ..structures.sentences import Sentence
from .records import fingerprint
from .run import Run, Student
from .sections import Training
from .student import HeldTrees, Multitask, train_parser
from .substitution import substituted

# The baseline starts from nothing, so it needs more steps than the student.
_BASELINE_EPOCHS = 3


def read_gold_trees(path: Path) -> list[Sentence]:
    is_corpus = path.suffix.lower() == ".spacy"
    read = read_corpus if is_corpus else read_any if path.is_dir() else read_trees
    sentences = [sentence for sentence in read(path) if Parser.learns_from(sentence)]
    if not any(sentence.tree and sentence.tree.brackets for sentence in sentences):
        raise InputError(f"{path}: no trees to learn from. Give a bracket file or a .spacy file.")
    return sentences


def few_shot_key(run: Run, student_key: str, gold: Sequence[Sentence], seed: int) -> str:
    return fingerprint(student_key, run.settings.few_shot.model_dump(), gold, seed)


def few_shot_parser(run: Run, student: Student, gold: Sequence[Sentence], seed: int) -> Parser:
    settings = run.settings.few_shot
    torch.manual_seed(seed)
    start, multitask = deepcopy((student.parser, student.multitask))
    parser = _with_labels(start, gold, settings.decoder)
    # So few trees soon overwrite what the encoder has learnt, while the new heads need large steps.
    parser.encoder.rate_scale = settings.encoder_rate or parser.encoder.rate_scale
    key = few_shot_key(run, student.folder.name, gold, seed)
    multitask = multitask and replace(multitask, sentences=settings.sentences)
    _adapt(parser, run, gold, key, seed, settings.training, multitask)
    return parser


def baseline_key(run: Run, gold: Sequence[Sentence], seed: int) -> str:
    start = fingerprint(run.settings.student.encoder, run.text.stats.digest, _BASELINE_EPOCHS)
    return few_shot_key(run, start, gold, seed)


def baseline_parser(run: Run, gold: Sequence[Sentence], seed: int) -> Parser:
    """The student's encoder, decoder, substitutions and rounds, without the teachers' trees.

    In place of SS-PRPN's encoder, which cannot look ahead, it has a BiLSTM, as in the paper.
    """
    settings = run.settings.few_shot
    torch.manual_seed(seed)
    encoder = Student.untrained(run)[0].encoder
    if encoder.causal:
        words = frequent_words((line.tokens for line in run.text), size=10_000, min_count=2)
        encoder = LstmEncoder(words, embedding_width=96, width=192)
    parser = Parser.create(encoder, gold, decoder=settings.decoder)
    parser.to(resolve_device(run.settings.run.device))
    longer = {"epochs": _BASELINE_EPOCHS * settings.training.epochs}
    first = settings.training.model_copy(update=longer)
    _adapt(parser, run, gold, baseline_key(run, gold, seed), seed, first)
    return parser


def _adapt(
    parser: Parser,
    run: Run,
    gold: Sequence[Sentence],
    key: str,
    seed: int,
    first: Training,
    multitask: Multitask | None = None,
) -> None:
    """Train on the trees and their substitutions; then on those and the parser's own output."""
    settings = run.settings.few_shot
    trees = [*gold, *substituted(gold, settings.substituted, seed)]
    chance = random.Random(seed)
    for number in range(settings.rounds + 1):
        own = _parse_sample(parser, run, chance) if number else []
        checkpoint = run.settings.run.folder / "few-shot" / key / f"round-{number}.safetensors"
        training = settings.training if number else first
        title = f"{len(gold)} trees, round {number}"
        train_parser(parser, HeldTrees(trees + own), training, seed, checkpoint, title, multitask)


def _with_labels(start: Parser, gold: Sequence[Sentence], decoder: str) -> Parser:
    """New label and tag heads beside the modules of `start`, which its language model shares."""
    kept = {name: start.settings[name] for name in ("alpha", "distance_weight", "span_weight")}
    parser = Parser.create(start.encoder, gold, decoder=decoder, **kept)
    for name in ("distances", "edges", "spans"):
        setattr(parser.head, name, getattr(start.head, name))
    return parser.to(start.encoder.device)


def _parse_sample(parser: Parser, run: Run, chance: random.Random) -> list[Sentence]:
    available = run.text.stats.sentences
    sample = chance.sample(range(available), min(available, run.settings.few_shot.sentences))
    words = [line.tokens for line in run.text.fetch(sample)]
    return list(map(Sentence, words, parser.parse(words)))
