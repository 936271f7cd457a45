"""Score the parts of a run against gold trees."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import PositiveInt

from spacy_ssprpn.annotations.corpus import read_corpus
from spacy_ssprpn.errors import InputError, SettingError
from spacy_ssprpn.files import file_digest
from spacy_ssprpn.pipeline.parser.model import Parser
from spacy_ssprpn.scoring.brackets import SentenceF1, evalb, sentence_f1
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Extent, Tree
from spacy_ssprpn.unsupervised.fingerprints import fingerprint
from spacy_ssprpn.unsupervised.records import read_records
from spacy_ssprpn.unsupervised.run.stages import Run
from spacy_ssprpn.unsupervised.sections import Section, explain
from spacy_ssprpn.unsupervised.teachers.jobs import TeacherJob, write_trees
from spacy_ssprpn.unsupervised.text.lines import Line


class ReportSettings(Section):
    """Holds a config's `[report]`. `train` has gold trees for some of the text."""

    train: Path
    dev: Path
    test: dict[str, Path]
    seeds: PositiveInt = 3
    few_shot_sizes: list[PositiveInt] = []
    few_shot_seeds: PositiveInt | None = None
    with_pretrained: bool = True

    @classmethod
    def of(cls, run: Run) -> "ReportSettings":
        if run.settings.report is None:
            raise SettingError("The config has no [report] section that names gold trees.")
        try:
            return cls(**run.settings.report)
        except ValueError as error:
            raise SettingError(f"[report]: {explain(error)}") from None


class Gold:
    """Holds a corpus of trees, whose sentences are parsed with their punctuation."""

    def __init__(self, path: Path) -> None:
        self.sentences = [sentence for sentence in read_corpus(path) if sentence.tree]
        if not self.sentences:
            raise InputError(f"{path}: no trees; see `spacy-ssprpn convert`")
        self.lines = [Line.of(sentence.words) for sentence in self.sentences]
        self.digest = file_digest(path)

    def parsed_by(self, parser: Parser, decoder: str | None = None) -> list[Sentence]:
        words = [sentence.words for sentence in self.sentences]
        return list(map(Sentence, words, parser.parse(words, decoder)))

    def bracketed(self, trees: Iterable[Iterable[Extent]]) -> list[Sentence]:
        return [as_sentence(line, tree) for line, tree in zip(self.lines, trees, strict=True)]

    def score(self, predicted: Sequence[Sentence], binarised: bool = False) -> SentenceF1:
        return sentence_f1(self.sentences, predicted, binarised)

    def labelled_f1(self, predicted: Sequence[Sentence]) -> float:
        return evalb(self.sentences, predicted).f1


def as_sentence(line: Line, extents: Iterable[Extent]) -> Sentence:
    whole = [(0, len(line))] if len(line) else []
    tree = Tree.unlabelled(len(line.tokens), line.over_tokens([*whole, *extents]))
    return Sentence(line.tokens, tree)


def teacher_trees(
    job: TeacherJob, corpora: Sequence[Gold], device: str
) -> list[list[frozenset[Extent]]]:
    """Return a teacher's trees for each corpus, and keep them on disk for the next call."""
    paths = [
        job.folder / f"trees-{fingerprint(corpus.digest, job.kind)}.jsonl" for corpus in corpora
    ]
    if not all(path.exists() for path in paths):
        parse = job.train(device)
        for path, corpus in zip(paths, corpora, strict=True):
            if not path.exists():
                write_trees(path, parse, corpus.lines)
    return [[frozenset(map(tuple, tree)) for tree in read_records(path)] for path in paths]
