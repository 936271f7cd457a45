"""Reading the files that a raw-text run learns from, and noticing when they have changed."""

import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..annotations.readers.lines import numbered_lines
from ..errors import InputError
from ..files import file_digest
from ..pipeline.inputs.passages import READERS, Passage
from ..pipeline.sentences.finding import find_sentences, model_words
from ..pipeline.sentences.languages import blank_pipeline
from ..pipeline.sentences.splitters import default_splitter
from .text import Text, TextSettings, write_text


def read_sentences(settings: TextSettings) -> Iterator[Sequence[str]]:
    nlp = blank_pipeline(settings.lang, settings.tokenizer)
    for file in text_files(settings.paths):
        yield from sentences_in(READERS[settings.format](str(file), numbered_lines(file)), nlp)


def sentences_in(passages: Iterable[Passage], nlp: Language) -> Iterator[tuple[str, ...]]:
    """The words of each sentence, as a parser in `nlp` would be given them."""
    splitter = default_splitter(nlp.vocab.lang)
    for passage in passages:
        if passage.words:
            yield tuple(passage.words)
            continue
        # The zone lets spaCy forget each passage's new words.
        with nlp.memory_zone():
            found = list(map(model_words, find_sentences(passage.make_doc(nlp), splitter)))
        yield from found


def text_files(paths: Sequence[Path]) -> list[Path]:
    if not paths:
        raise InputError("No text. Name files or folders, or set text.paths in the config.")
    files = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder; check the path")
        found = sorted(filter(_is_text, path.rglob("*"))) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: no file ending in .txt; name the files themselves")
        files += found
    return files


def _is_text(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() == ".txt" and not path.name.startswith(".")


def describe_source(settings: TextSettings) -> dict[str, Any]:
    digests = [file_digest(path) for path in text_files(settings.paths)]
    return _choices(settings) | {"digests": digests}


def source_changes(source: dict[str, Any], settings: TextSettings) -> list[str]:
    """What differs from `describe_source` then. Files may move, and the run outlives them."""
    now = describe_source(settings) if all(map(Path.exists, settings.paths)) else _choices(settings)
    source = {"tokenizer": {}} | source  # format 2 had no such setting
    if now.get("digests") == source["digests"]:
        del now["paths"]
    names = {"paths" if key == "digests" else key for key in now if now[key] != source[key]}
    return sorted(f"text.{name}" for name in names)


def text_changes(text: Text, settings: TextSettings, given: Collection[str]) -> list[str]:
    """For a run that kept no source: which of the `given` overrides contradict its text."""
    differs = {
        "text.lang": lambda: settings.lang.lower() != text.stats.lang.lower(),
        "text.branching": lambda: settings.branching not in ("auto", text.stats.branching),
        "text.max_length": lambda: text.lengths.max() > settings.max_length,
        "text.paths": lambda: _digest_of(settings) != text.stats.digest,
    }
    return [name for name, check in differs.items() if name in given and check()]


def _choices(settings: TextSettings) -> dict[str, Any]:
    return settings.model_dump(mode="json", exclude={"min_words"}) | {"lang": settings.lang.lower()}


def _digest_of(settings: TextSettings) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        return write_text(Path(scratch), read_sentences(settings), settings).stats.digest
