"""Turning a user's corpus files into one `.spacy` file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError, SettingError
from ...files import check_output_file
from ...structures.sentences import Sentence
from ..corpus import write_corpus
from .brackets import read_all_trees
from .columns import read_columns
from .records import read_records
from .text import read_conllu, read_tokenised

DOCUMENT_SENTENCES = 1000
_BLANKED_WORD = "[WORD]"


class Format(NamedTuple):
    read: Callable[[Path], Iterator[Sentence]]
    endings: tuple[str, ...]


FORMATS = {
    "brackets": Format(
        read_all_trees, (".mrg", ".ptb", ".penn", ".parse", ".tree", ".trees", ".psd", ".gld")
    ),
    "columns": Format(read_columns, (".conll", "_conll")),
    "conllu": Format(read_conllu, (".conllu",)),
    "jsonl": Format(read_records, (".jsonl", ".ndjson", ".json")),
    # A .txt file may hold anything, so this format is never guessed.
    "tokens": Format(read_tokenised, (".txt",)),
}
# A treebank's folder often holds metadata in JSON, or its sentences again in CoNLL-U.
_GUESSED = (("brackets", "columns"), ("conllu",), ("jsonl",))


@dataclass
class Tally:
    sentences: int = 0
    words: int = 0
    trees: int = 0
    frames: int = 0
    empty: int = 0

    def add(self, document: Sequence[Sentence]) -> Sequence[Sentence]:
        kept = [sentence for sentence in document if sentence.words]
        self.sentences += len(kept)
        self.words += sum(map(len, kept))
        self.trees += sum(sentence.tree is not None for sentence in kept)
        self.frames += sum(len(sentence.frames or ()) for sentence in kept)
        self.empty += len(document) - len(kept)
        return kept

    def __str__(self) -> str:
        counts = [f"{count:,} {name}" for name, count in vars(self).items() if name != "empty"]
        return ", ".join(counts) + (f"; {self.empty:,} empty left out" if self.empty else "")


def convert(
    inputs: Sequence[Path], output: Path, format_name: str | None = None, overwrite: bool = False
) -> Tally:
    """Folders are searched to any depth for the file endings of the format, or of any format."""
    if output.suffix.lower() != ".spacy":
        raise SettingError(f"{output}: the output's name must end in .spacy")
    files = [found for path in inputs for found in _find_files(path, format_name)]
    check_output_file(output, [path for path, _ in files], overwrite)
    documents = (document for path, name in files for document in _read_file(path, name))
    tally = Tally()
    try:
        write_corpus(output, filter(None, map(tally.add, documents)))
    except OSError as error:
        raise SettingError(f"{output}: {error.strerror}; choose another output") from error
    return tally


def read_any(path: Path) -> Iterator[Sentence]:
    """The sentences of a file or folder in any format that `convert` knows by its ending."""
    for file, name in _find_files(path, None):
        yield from (s for document in _read_file(file, name) for s in document if s.words)


def in_documents(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    remaining = iter(sentences)
    while document := list(islice(remaining, DOCUMENT_SENTENCES)):
        yield document


def _find_files(path: Path, format_name: str | None) -> list[tuple[Path, str]]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder; check the path")
    if format_name and not path.is_dir():
        return [(path, format_name)]
    groups = [(format_name,)] if format_name else _GUESSED
    candidates = _visible_files(path) if path.is_dir() else [path]
    for names in groups:
        if files := [
            (file, name)
            for file in candidates
            for name in names
            if file.name.lower().endswith(FORMATS[name].endings)
        ]:
            return files
    endings = ", ".join(end for names in groups for name in names for end in FORMATS[name].endings)
    raise InputError(
        f"{path}: no file ending in {endings}; name the files themselves, and give --format"
    )


def _visible_files(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    )


def _read_file(path: Path, format_name: str) -> Iterator[list[Sentence]]:
    has_words = False
    for document in in_documents(FORMATS[format_name].read(path)):
        words = {word for sentence in document for word in sentence.words}
        if words == {_BLANKED_WORD}:
            raise InputError(f"{path}: a skeleton without words; convert the .gold_conll file")
        has_words = has_words or bool(words)
        yield document
    if not has_words:
        raise InputError(f"{path}: the file has no sentences; remove it or leave it out")
