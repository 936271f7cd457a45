"""Teaches a student the labels and conventions of a few gold trees."""

import random
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import torch
from pydantic import PositiveFloat, PositiveInt

from ...annotations.corpus import read_corpus
from ...annotations.readers.brackets import read_trees
from ...annotations.readers.convert import read_any
from ...errors import InputError
from ...pipeline.parser.model import Parser
from ...structures.sentences import Sentence
from ..fingerprints import fingerprint
from ..sections import Count, Section, Training
from .substitution import substituted
from .training import Decoder, Student


class FewShotSettings(Section):
    training: Training
    decoder: Decoder = "chart"
    substituted: Count = 2000  # new trees that are made from the given ones
    rounds: Count = 1
    sentences: PositiveInt = 5000  # that a round parses, or that a language model reads
    encoder_rate: PositiveFloat | None = None  # as a share of the heads' rate

    def key(self, student_key: str, gold: Sequence[Sentence], seed: int) -> str:
        return fingerprint(student_key, self.model_dump(), gold, seed)


def read_gold_trees(path: Path) -> list[Sentence]:
    is_corpus = path.suffix.lower() == ".spacy"
    read = read_corpus if is_corpus else read_any if path.is_dir() else read_trees
    sentences = [sentence for sentence in read(path) if Parser.learns_from(sentence)]
    if not any(sentence.tree and sentence.tree.brackets for sentence in sentences):
        raise InputError(f"{path}: no trees to learn from. Give a bracket file or a .spacy file.")
    return sentences


def few_shot_parser(
    start: Student, settings: FewShotSettings, gold: Sequence[Sentence], seed: int
) -> Parser:
    """Give a copy of the student new heads for labels and tags, and train it on the gold trees."""
    torch.manual_seed(seed)
    student = deepcopy(start)
    old = student.parser
    kept = {name: old.settings[name] for name in ("alpha", "distance_weight", "span_weight")}
    new = student.parser = Parser.create(old.encoder, gold, decoder=settings.decoder, **kept)
    for name in ("distances", "edges", "spans"):
        setattr(new.head, name, getattr(old.head, name))
    new.to(old.encoder.device)
    # So few trees soon overwrite what the encoder has learnt, while the new heads need large steps.
    new.encoder.rate_scale = settings.encoder_rate or new.encoder.rate_scale
    train_in_rounds(student, settings, gold, seed, settings.training)
    return new


def train_in_rounds(
    student: Student,
    settings: FewShotSettings,
    gold: Sequence[Sentence],
    seed: int,
    first: Training,
) -> None:
    """Train on the trees and their substitutions, and then also on the parser's own output."""
    trees = [*gold, *substituted(gold, settings.substituted, seed)]
    text, chance = student.text, random.Random(seed)
    folder = text.folder / "few-shot" / settings.key(student.key, gold, seed)
    for number in range(settings.rounds + 1):
        count = min(len(text), settings.sentences) if number else 0
        words = [text[index].tokens for index in chance.sample(range(len(text)), count)]
        own = list(map(Sentence, words, student.parser.parse(words)))
        training = settings.training if number else first
        checkpoint = folder / f"round-{number}.safetensors"
        title = f"{len(gold)} trees, round {number}"
        student.train(trees + own, training, seed, checkpoint, title, settings.sentences)
