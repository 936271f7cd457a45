"""Score a run's students, with no gold trees and with a few. Scores are percentages."""

import random
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

import torch

from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.pipeline.encoders.recurrent import LstmEncoder
from spacy_ssprpn.pipeline.encoders.vocabulary import frequent_words
from spacy_ssprpn.pipeline.layers.device import resolve_device
from spacy_ssprpn.pipeline.parser.decode import DECODERS
from spacy_ssprpn.pipeline.parser.model import Parser
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.unsupervised.fingerprints import fingerprint
from spacy_ssprpn.unsupervised.records import read_records, write_records
from spacy_ssprpn.unsupervised.run.stages import Run
from spacy_ssprpn.unsupervised.student.fewshot import few_shot_parser, train_in_rounds
from spacy_ssprpn.unsupervised.student.training import Student
from spacy_ssprpn.unsupervised.vote.choice import choose_lines

from .gold import Gold

BASELINE, RANDOM = "without teachers", "random trees"
CHOSEN, MATCHED = "chosen trees", "random trees as long as the chosen"
# The baseline starts from nothing, so it needs more steps than the student.
_BASELINE_EPOCHS = 3


class StudentScorer:
    """Keeps each score in the run's folder, so that a second report trains only what is new."""

    def __init__(self, run: Run, corpora: Mapping[str, Gold], train: Sequence[Sentence]) -> None:
        self.run, self.corpora, self.train = run, corpora, train
        self._student, self._chosen = cache(run.student), cache(self._choose)

    def raw_text(self, seed: int) -> dict[str, Any]:
        """Score a student with each decoder, and each sentence of the first corpus with its own."""

        def score() -> dict[str, Any]:
            parser = self._student(seed).parser
            own = parser.settings["decoder"]
            others = [d for d in DECODERS if d != "chart" or parser.settings["span_weight"]]
            parsed = {
                decoder: [gold.parsed_by(parser, decoder) for gold in self.corpora.values()]
                for decoder in dict.fromkeys([own, *([] if self.is_pretrained else others)])
            }
            return {
                "decoders": {d: unlabelled_scores(self.corpora, p) for d, p in parsed.items()},
                "sentences": next(iter(self.corpora.values())).score(parsed[own][0]).values,
            }

        return self._stored(self.run.student_key(seed), score)

    def few_shot(self, system: str, size: int, seed: int) -> dict[str, Any]:
        """Score a system on `size` gold trees, which the seed draws. All start from one student."""
        if size > len(self.train):
            raise SettingError(f"report.train has {len(self.train)} trees, fewer than {size}.")
        run, gold = self.run, self._trees(system, size, random.Random(seed))

        def score() -> dict[str, Any]:
            if system == BASELINE:
                parser = baseline_parser(run, gold, seed)
            else:
                parser = few_shot_parser(self._student(0), run.settings.few_shot, gold, seed)
            return {"words": sum(map(len, gold)), "scores": self._with_labels(parser)}

        start = _baseline_key(run) if system == BASELINE else run.student_key(0)
        return self._stored(run.settings.few_shot.key(start, gold, seed), score)

    @property
    def is_pretrained(self) -> bool:
        return self.run.settings.run.pretrained

    @cached_property
    def _by_words(self) -> dict[tuple[str, ...], Sentence]:
        return {sentence.words: sentence for sentence in self.train}

    def _trees(self, system: str, size: int, chance: random.Random) -> list[Sentence]:
        if system in (BASELINE, RANDOM):
            return chance.sample(self.train, size)
        if system == CHOSEN:
            return self._chosen(size)
        left = chance.sample(self.train, len(self.train))
        return [
            left.pop(min(range(len(left)), key=lambda k: abs(len(left[k]) - length)))
            for length in map(len, self._chosen(size))
        ]

    def _choose(self, size: int) -> list[Sentence]:
        """Choose as `choose-trees` does, among sentences whose gold tree can be the correction."""
        lines = choose_lines(self.run.dispute(self._student(0)), size, among=self._by_words)
        return [self._by_words[line.tokens] for line in lines]

    def _with_labels(self, parser: Parser) -> dict[str, dict[str, float]]:
        scores = {}
        for name, gold in self.corpora.items():
            parsed = gold.parsed_by(parser)
            scores[name] = {
                "unlabelled": 100 * gold.score(parsed).f1,
                "labelled": 100 * gold.labelled_f1(parsed),
            }
        return scores

    def _stored(self, key: str, score: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        name = fingerprint(key, [(name, gold.digest) for name, gold in self.corpora.items()])
        path = self.run.settings.run.folder / "scores" / f"{name}.jsonl"
        if not path.exists():
            write_records(path, [score()])
        (stored,) = read_records(path)
        return stored


def baseline_parser(run: Run, gold: Sequence[Sentence], seed: int) -> Parser:
    """Train the student's encoder and decoder on the gold trees, without the teachers' trees.

    In place of SS-PRPN's encoder, which cannot look ahead, it has a BiLSTM, as in the paper.
    """
    settings = run.settings.few_shot
    torch.manual_seed(seed)
    encoder = Student.untrained(run.settings.student, run.text).parser.encoder
    if encoder.causal:
        words = frequent_words((line.tokens for line in run.text), size=10_000, min_count=2)
        encoder = LstmEncoder(words, embedding_width=96, width=192)
    parser = Parser.create(encoder, gold, decoder=settings.decoder)
    parser.to(resolve_device(run.settings.run.device))
    longer = {"epochs": _BASELINE_EPOCHS * settings.training.epochs}
    first = settings.training.model_copy(update=longer)
    train_in_rounds(Student(parser, run.text, key=_baseline_key(run)), settings, gold, seed, first)
    return parser


def _baseline_key(run: Run) -> str:
    return fingerprint(run.settings.student.encoder, run.text.stats.digest, _BASELINE_EPOCHS)


def unlabelled_scores(
    corpora: Mapping[str, Gold], parsed: Sequence[Sequence[Sentence]]
) -> dict[str, dict[str, float]]:
    """Return unlabelled F1 by corpus and protocol."""
    return {
        name: {
            protocol: 100 * gold.score(found, binarised).f1
            for protocol, binarised in (("n-ary", False), ("binarised", True))
        }
        for (name, gold), found in zip(corpora.items(), parsed, strict=True)
    }
