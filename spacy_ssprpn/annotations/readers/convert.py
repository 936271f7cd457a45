"""Turns a user's corpus files into one `.spacy` file."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from spacy.util import minibatch

from ...errors import SettingError
from ...files import check_output_file
from ...structures.sentences import Sentence
from ..corpus import write_corpus
from .formats import Entry, describe_unread, find_files, read_entries
from .proofreading import Proofreader

DOCUMENT_SENTENCES = 1000


@dataclass
class CorpusSummary:
    """Counts what has gone into a corpus, and lists the files that were not read."""

    sentences: int = 0
    words: int = 0
    trees: int = 0
    frames: int = 0
    empty: int = 0
    unread: Sequence[Path] = ()

    def add(self, document: Sequence[Sentence]) -> Sequence[Sentence]:
        """Count a document's sentences, and return those that have words."""
        kept = [sentence for sentence in document if sentence.words]
        self.sentences += len(kept)
        self.words += sum(map(len, kept))
        self.trees += sum(sentence.tree is not None for sentence in kept)
        self.frames += sum(len(sentence.frames or ()) for sentence in kept)
        self.empty += len(document) - len(kept)
        return kept

    def __str__(self) -> str:
        names = ("sentences", "words", "trees", "frames")
        parts = [", ".join(f"{getattr(self, name):,} {name}" for name in names)]
        if self.empty:
            parts.append(f"{self.empty:,} empty left out")
        if self.unread:
            parts.append(describe_unread(self.unread))
        return "; ".join(parts)


def convert(
    inputs: Sequence[Path],
    output: Path,
    format_name: str | None = None,
    overwrite: bool = False,
    new_labels: Collection[str] = (),
) -> CorpusSummary:
    """Write the sentences of corpus files, and of folders of them, to a `.spacy` file."""
    if output.suffix.lower() != ".spacy":
        raise SettingError(f"{output}: the output's name must end in .spacy")
    files, others = find_files(inputs, format_name)
    check_output_file(output, [file.path for file in files], overwrite)
    documents = (
        document
        for _, entries in groupby(
            _proofread(read_entries(files), new_labels), lambda entry: entry.file
        )
        for document in in_documents(entry.sentence for entry in entries)
    )
    summary = CorpusSummary(unread=[path for path in others if path != output])
    try:
        write_corpus(output, filter(None, map(summary.add, documents)))
    except OSError as error:
        raise SettingError(f"{output}: {error.strerror}; choose another output") from error
    return summary


def _proofread(entries: Iterable[Entry], new_labels: Collection[str]) -> Iterator[Entry]:
    """Yield the entries, and then raise an error if they have typos."""
    proofreader = Proofreader({}, new_labels)
    for entry in entries:
        # Column files are published corpora, whose few odd labels are not the user's to mend.
        if entry.file.format != "columns":
            proofreader.read(entry)
        yield entry
    proofreader.finish()


def read_any(path: Path) -> Iterator[Sentence]:
    """Yield the sentences of a file or folder, in any format that its endings tell."""
    files, _ = find_files([path])
    return (entry.sentence for entry in read_entries(files) if entry.sentence.words)


def in_documents(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    """Yield the sentences in lists that are small enough to be one Doc each."""
    return minibatch(sentences, DOCUMENT_SENTENCES)
