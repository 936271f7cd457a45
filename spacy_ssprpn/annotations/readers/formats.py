"""Lists the formats of annotated corpora, and finds and reads the files of each."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...files import files_under
from ...structures.sentences import Sentence
from .brackets import numbered_trees
from .columns import numbered_columns
from .marked import numbered_marked
from .records import numbered_records
from .text import numbered_conllu, numbered_tokenised

_BLANKED_WORD = "[WORD]"
_SENTENCES_KEY = re.compile(rb'"sentences"\s*:\s*\[')


class Format(NamedTuple):
    """Pairs a format's endings with its reader, which yields each sentence with its first line."""

    read: Callable[[Path], Iterator[tuple[int, Sentence]]]
    endings: tuple[str, ...]


FORMATS = {
    "brackets": Format(
        numbered_trees, (".mrg", ".ptb", ".penn", ".parse", ".tree", ".trees", ".psd", ".gld")
    ),
    "columns": Format(numbered_columns, (".conll", "_conll")),
    "conllu": Format(numbered_conllu, (".conllu",)),
    "jsonl": Format(numbered_records, (".jsonl", ".ndjson", ".json")),
    # Windows' editors like to add .txt to a name.
    "marked": Format(numbered_marked, (".marked", ".marked.txt")),
    "tokens": Format(numbered_tokenised, (".txt",)),
}
# A .txt file may hold anything, so its format is never guessed.
_GUESSED = [name for name in FORMATS if name != "tokens"]


class CorpusFile(NamedTuple):
    """Names a file and its format. `may_repeat` marks CoNLL-U that may duplicate another file."""

    path: Path
    format: str
    may_repeat: bool = False


class Entry(NamedTuple):
    """Holds a sentence with the place where it was read."""

    file: CorpusFile
    line: int
    sentence: Sentence


def find_files(
    inputs: Sequence[Path], format_name: str | None = None
) -> tuple[list[CorpusFile], list[Path]]:
    """Return the corpus files among the inputs, and the other files that their folders hold."""
    names = [format_name] if format_name else _GUESSED
    files: list[CorpusFile] = []
    others: list[Path] = []
    for path in inputs:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder; check the path")
        if path.is_dir():
            candidates = files_under(path)
            found = _corpus_files(candidates, names)
            taken = {file.path for file in found}
            others += [each for each in candidates if each not in taken]
        else:
            name = format_name or _format_of(path, names)
            found = [CorpusFile(path, name)] if name else []
        if not found:
            endings = ", ".join(ending for name in names for ending in FORMATS[name].endings)
            raise InputError(
                f"{path}: no file ending in {endings}; name the files themselves, and give --format"
            )
        files += found
    return files, others


def read_entries(files: Sequence[CorpusFile]) -> Iterator[Entry]:
    """Yield the sentences of the files, including those that have no words.

    A treebank's folder may hold its sentences again in CoNLL-U, and those copies are skipped.
    """
    annotated: set[int] = set()
    has_repeats = any(file.may_repeat for file in files)
    for file in files:
        words = set[str]()
        for line, sentence in FORMATS[file.format].read(file.path):
            if len(words) < 2:
                words.update(sentence.words)
            if has_repeats and file.format != "conllu":
                annotated.add(hash(sentence.words))
            if not (file.may_repeat and hash(sentence.words) in annotated):
                yield Entry(file, line, sentence)
        if words == {_BLANKED_WORD}:
            raise InputError(f"{file.path}: a skeleton without words; convert the .gold_conll file")
        if not words:
            raise InputError(f"{file.path}: the file has no sentences; remove it or leave it out")


def describe_unread(others: Sequence[Path]) -> str:
    """Return a line that names the files of a folder that are not corpus files."""
    shown = ", ".join(map(str, others[:3])) + (", …" if others[3:] else "")
    return f"{len(others):,} other file(s) not read: {shown}"


def _corpus_files(candidates: Sequence[Path], names: Sequence[str]) -> list[CorpusFile]:
    """Return those files of a folder that have one of the formats, with CoNLL-U last."""
    for path in candidates:
        if not path.exists():
            raise InputError(f"{path}: a broken link; mend it or remove it")
    found = [
        CorpusFile(path, name, may_repeat=name == "conllu")
        for path in candidates
        if (name := _format_of(path, names))
    ]
    found = [file for file in found if not _is_metadata(file.path)] or found
    return sorted(found, key=lambda file: file.may_repeat)


def _format_of(path: Path, names: Sequence[str]) -> str | None:
    return next((name for name in names if path.name.lower().endswith(FORMATS[name].endings)), None)


def _is_metadata(path: Path) -> bool:
    """Tell whether a file is JSON without sentences, such as a treebank's description."""
    return path.suffix.lower() == ".json" and not _SENTENCES_KEY.search(path.read_bytes())
