"""Scoring the parts of a run against gold trees."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from spacy_ssprpn.annotations.corpus import read_corpus
from spacy_ssprpn.errors import InputError
from spacy_ssprpn.files import file_digest
from spacy_ssprpn.pipeline.parser.model import Parser
from spacy_ssprpn.scoring.brackets import SentenceF1, evalb, sentence_f1
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Extent, Tree
from spacy_ssprpn.unsupervised.jobs import TeacherJob, read_extents, write_trees
from spacy_ssprpn.unsupervised.lines import Line
from spacy_ssprpn.unsupervised.records import fingerprint


class Gold:
    """A corpus of trees. Its sentences are parsed with their punctuation, as users have them."""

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


def teacher_trees(job: TeacherJob, corpora: Sequence[Gold]) -> list[list[frozenset[Extent]]]:
    """For each corpus. They are kept on disk, as a teacher is slow to set up again."""
    kind = job.settings.teachers[job.group].kind
    paths = [job.folder / f"trees-{fingerprint(corpus.digest, kind)}.jsonl" for corpus in corpora]
    if not all(path.exists() for path in paths):
        parse = job.train(job.settings.run.device)
        for path, corpus in zip(paths, corpora, strict=True):
            if not path.exists():
                write_trees(path, parse, corpus.lines)
    return [list(read_extents(path)) for path in paths]
