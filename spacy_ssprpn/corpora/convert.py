"""Turning a user's corpus files into one `.spacy` file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..annotations.corpus import write_corpus
from ..errors import InputError, SettingError
from ..structures.sentences import Sentence
from .brackets import read_trees
from .columns import read_columns
from .text import read_tokenised

DOCUMENT_SENTENCES = 1000
_BLANKED_WORD = "[WORD]"


class Format(NamedTuple):
    read: Callable[[Path], Iterator[Sentence]]
    endings: tuple[str, ...]


FORMATS = {
    "brackets": Format(read_trees, (".mrg", ".ptb", ".parse", ".tree", ".trees")),
    "columns": Format(read_columns, (".conll", "_conll")),
    # A .txt file may hold anything, so this format is never guessed.
    "tokens": Format(read_tokenised, (".txt",)),
}
_GUESSED = ("brackets", "columns")


@dataclass
class Tally:
    sentences: int = 0
    words: int = 0
    trees: int = 0
    frames: int = 0

    def add(self, document: Sequence[Sentence]) -> Sequence[Sentence]:
        self.sentences += len(document)
        self.words += sum(map(len, document))
        self.trees += sum(sentence.tree is not None for sentence in document)
        self.frames += sum(len(sentence.frames or ()) for sentence in document)
        return document

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in vars(self).items())


def convert(inputs: Sequence[Path], output: Path, format_name: str | None = None) -> Tally:
    """Folders are searched to any depth for the file endings of the format, or of any format."""
    if output.suffix.lower() != ".spacy":
        raise SettingError(f"{output}: the output's name must end in .spacy")
    files = [found for path in inputs for found in _find_files(path, format_name)]
    documents = (document for path, name in files for document in _read_file(path, name))
    tally = Tally()
    try:
        write_corpus(output, map(tally.add, documents))
    except OSError as error:
        raise SettingError(f"{output}: {error.strerror}; choose another output") from error
    return tally


def in_documents(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    remaining = iter(sentences)
    while document := list(islice(remaining, DOCUMENT_SENTENCES)):
        yield document


def _find_files(path: Path, format_name: str | None) -> list[tuple[Path, str]]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder; check the path")
    if format_name and not path.is_dir():
        return [(path, format_name)]
    names = [format_name] if format_name else _GUESSED
    candidates = _visible_files(path) if path.is_dir() else [path]
    files = [
        (file, name)
        for file in candidates
        for name in names
        if file.name.lower().endswith(FORMATS[name].endings)
    ]
    if not files:
        endings = ", ".join(ending for name in names for ending in FORMATS[name].endings)
        raise InputError(
            f"{path}: no file ending in {endings}; name the files themselves, and give --format"
        )
    return files


def _visible_files(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    )


def _read_file(path: Path, format_name: str) -> Iterator[list[Sentence]]:
    document: list[Sentence] = []
    for document in in_documents(FORMATS[format_name].read(path)):
        if all(word == _BLANKED_WORD for sentence in document for word in sentence.words):
            raise InputError(f"{path}: a skeleton without words; convert the .gold_conll file")
        yield document
    if not document:
        raise InputError(f"{path}: the file has no sentences; remove it or leave it out")
