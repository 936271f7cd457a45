"""Reading the files that a raw-text run learns from, and noticing when they have changed."""

import tempfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..annotations.readers.lines import numbered_lines
from ..files import file_digest
from ..pipeline.inputs.passages import READERS, sentences_in
from ..pipeline.inputs.sources import text_files
from ..pipeline.sentences.languages import blank_pipeline
from .text import Text, TextSettings, write_text


def read_sentences(settings: TextSettings) -> Iterator[Sequence[str]]:
    nlp = blank_pipeline(settings.lang, settings.tokenizer)
    for file in text_files(settings.paths):
        yield from sentences_in(READERS[settings.format](str(file), numbered_lines(file)), nlp)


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
