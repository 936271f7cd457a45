"""The scores of a run's students, with no gold trees and with a few. Scores are percentages."""

import random
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.pipeline.parser.decode import DECODERS
from spacy_ssprpn.pipeline.parser.model import Parser
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.unsupervised.choice import choose_lines
from spacy_ssprpn.unsupervised.fewshot import (
    baseline_key,
    baseline_parser,
    few_shot_key,
    few_shot_parser,
)
from spacy_ssprpn.unsupervised.records import fingerprint, read_records, write_records
from spacy_ssprpn.unsupervised.run import Run

from .gold import Gold

BASELINE, RANDOM = "without teachers", "random trees"
CHOSEN, MATCHED = "chosen trees", "random trees as long as the chosen"


class StudentScorer:
    """Each result stays in the run's folder, so a report that is run again trains only the rest."""

    def __init__(self, run: Run, corpora: Mapping[str, Gold], train: Sequence[Sentence]) -> None:
        self.run, self.corpora, self.train = run, corpora, train
        self._student, self._chosen = cache(run.student), cache(self._choose)

    def raw_text(self, seed: int) -> dict[str, Any]:
        """`decoders` has scores by decoder; `sentences`, the F1 of each in the first corpus."""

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
        """A seed draws the random trees, which the baseline shares. All start from one student."""
        if size > len(self.train):
            raise SettingError(f"report.train has {len(self.train)} trees, fewer than {size}.")
        run, gold = self.run, self._trees(system, size, random.Random(seed))

        def score() -> dict[str, Any]:
            if system == BASELINE:
                parser = baseline_parser(run, gold, seed)
            else:
                parser = few_shot_parser(run, self._student(0), gold, seed)
            return {"words": sum(map(len, gold)), "scores": self._with_labels(parser)}

        if system == BASELINE:
            return self._stored(baseline_key(run, gold, seed), score)
        return self._stored(few_shot_key(run, run.student_key(0), gold, seed), score)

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
        """As `choose-trees` does, among sentences whose gold tree can stand for a correction."""
        lines = choose_lines(self.run.election(), size, among=self._by_words)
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


def unlabelled_scores(
    corpora: Mapping[str, Gold], parsed: Sequence[Sequence[Sentence]]
) -> dict[str, dict[str, float]]:
    """By corpus and protocol."""
    return {
        name: {
            protocol: 100 * gold.score(found, binarised).f1
            for protocol, binarised in (("n-ary", False), ("binarised", True))
        }
        for (name, gold), found in zip(corpora.items(), parsed, strict=True)
    }
