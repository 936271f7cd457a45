"""From an unlabelled student and a few gold trees to a labelled parser."""

import random
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import torch

from ..annotations.corpus import read_corpus
from ..corpora.brackets import read_trees
from ..errors import InputError
from ..models.parser import Parser
from ..networks.device import resolve_device
from ..networks.encoders.recurrent import LstmEncoder
from ..networks.encoders.vocabulary import frequent_words
from ..structures.sentences import Sentence
from .records import fingerprint
from .run import Run, Student
from .sections import Training
from .student import HeldTrees, train_parser
from .substitution import substituted

_BASELINE_SENTENCES = 4000
_BASELINE_TRAINING = Training(epochs=1, rate=4e-3, batch_size=16)


def read_gold_trees(path: Path) -> list[Sentence]:
    read = read_corpus if path.suffix.lower() == ".spacy" else read_trees
    sentences = [sentence for sentence in read(path) if Parser.learns_from(sentence)]
    if not any(sentence.tree and sentence.tree.brackets for sentence in sentences):
        raise InputError(f"{path}: no trees to learn from. Give a bracket file or a .spacy file.")
    return sentences


def few_shot_key(run: Run, student_key: str, gold: Sequence[Sentence], seed: int) -> str:
    return fingerprint(student_key, run.settings.few_shot.model_dump(), gold, seed)


def few_shot_parser(run: Run, student: Student, gold: Sequence[Sentence], seed: int) -> Parser:
    """Train on the trees and their substitutions; then on those and the parser's own output."""
    settings = run.settings.few_shot
    key = few_shot_key(run, student.folder.name, gold, seed)
    folder = run.settings.run.folder / "few-shot" / key
    torch.manual_seed(seed)
    start, multitask = deepcopy((student.parser, student.multitask))
    multitask = multitask and replace(multitask, sentences=settings.sentences)
    parser = _with_labels(start, gold, settings.decoder)
    trees = [*gold, *substituted(gold, settings.substituted, seed)]
    chance = random.Random(seed)
    for number in range(settings.rounds + 1):
        own = _parse_sample(parser, run, chance) if number else []
        checkpoint = folder / f"round-{number}.safetensors"
        title = f"{len(gold)} trees, round {number}"
        train_parser(
            parser, HeldTrees(trees + own), settings.training, seed, checkpoint, title, multitask
        )
    return parser


def supervised_parser(run: Run, gold: Sequence[Sentence], seed: int) -> Parser:
    """The baseline: a distance parser (Shen et al. 2018) that sees the trees and nothing else."""
    torch.manual_seed(seed)
    words = frequent_words((sentence.words for sentence in gold), size=10_000, min_count=1)
    encoder = LstmEncoder(words, embedding_width=96, width=192)
    parser = Parser.create(encoder, gold, decoder="gap", alpha=1.0, span_weight=0.0)
    parser.to(resolve_device(run.settings.run.device))
    trees = HeldTrees(list(gold) * max(1, _BASELINE_SENTENCES // len(gold)))
    folder = run.settings.run.folder / "few-shot" / fingerprint(gold, seed)
    title = f"{len(gold)} trees, baseline"
    train_parser(parser, trees, _BASELINE_TRAINING, seed, folder / "baseline.safetensors", title)
    return parser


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
