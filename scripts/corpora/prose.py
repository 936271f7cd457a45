"""This module reads open text of many genres, as paragraphs without each source's markup."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from zipfile import ZipFile

_BLANK_LINE = re.compile(r"\n\s*\n")
_MARKDOWN_LINK = re.compile(r"\[([^\]]*)\]\([^)]*\)")
_MARKDOWN_MARKS = re.compile(r"^[\s>*#-]*(\d+\.\s)?|[*_`]|<[^>]*>")
_SENTENCE_END = re.compile(r"(?<=[a-z]{2}[.?!])\s+(?=[A-Z])")


def _texts(downloads: Path, pattern: str) -> Iterator[str]:
    for path in sorted(downloads.glob(pattern), key=Path.as_posix):
        yield path.read_text("utf-8-sig", errors="replace")


def _lines(pattern: str, downloads: Path) -> Iterator[str]:
    return (line for text in _texts(downloads, pattern) for line in text.split("\n"))


def _blocks(pattern: str, downloads: Path) -> Iterator[str]:
    """Yield the paragraphs of hard-wrapped text. Long ones are cut, as some files mark none."""
    for text in _texts(downloads, pattern):
        for block in _BLANK_LINE.split(text):
            sentences = _SENTENCE_END.split(block)
            yield from (" ".join(sentences[k : k + 8]) for k in range(0, len(sentences), 8))


def _novels(downloads: Path) -> Iterator[str]:
    blocks = _blocks("litbank/original/*.txt", downloads)
    return (block.replace("_", "") for block in blocks if "Gutenberg" not in block)


def _meetings(downloads: Path) -> Iterator[str]:
    for text in _texts(downloads, "ami/data/Product/all/*.json"):
        for turn in json.loads(text)["meeting_transcripts"]:
            yield re.sub(r"\{\w+\}|_", "", turn["content"])


def _wikipedia(downloads: Path) -> Iterator[str]:
    for line in _lines("gap/*.tsv", downloads):
        # A star stands for any accented letter.
        yield from (text for text in line.split("\t")[1:2] if "*" not in text)
    for line in _lines("wikisplit/*.tsv", downloads):
        yield line.partition("\t")[0]
    for line in _lines("wikitext2/word_language_model/data/wikitext-2/*.txt", downloads):
        sentences = re.split(r"(?<= \.) ", re.sub(r" @(.)@ ", r"\1", line))
        yield " ".join(each for each in sentences if "<unk>" not in each and "=" not in each)


def _qanom(downloads: Path) -> Iterator[str]:
    with ZipFile(downloads / "qanom" / "qanom_dataset.zip") as archive:
        for split in ("train", "dev", "test"):
            text = archive.read(f"annot.{split}.csv").decode()
            yield from (row["sentence"] for row in csv.DictReader(io.StringIO(text)))


def _wikinews(column: str, downloads: Path) -> Iterator[str]:
    for text in _texts(downloads, "wikinews/data/*.csv"):
        for row in csv.DictReader(io.StringIO(text)):
            yield from row[column].split("\n")


def _policies(downloads: Path) -> Iterator[str]:
    for text in _texts(downloads, "site-policy/Policies/*/*.md"):
        for line in text.split("---\n", 2)[-1].split("\n"):
            if "|" not in line and "{%" not in line:
                yield _MARKDOWN_MARKS.sub("", _MARKDOWN_LINK.sub(r"\1", line))


def _speeches(downloads: Path) -> Iterator[str]:
    yield from _lines("inaugural/*.txt", downloads)
    yield from _lines("state_union/*.txt", downloads)


GENRES: dict[str, Callable[[Path], Iterable[str]]] = {
    "biomedicine": partial(_blocks, "oanc-technical/technical/biomed/*.txt"),
    "encyclopedia": _wikipedia,
    "government": partial(_blocks, "oanc-technical/technical/government/*/*.txt"),
    "headlines": partial(_wikinews, "title"),
    "meetings": _meetings,
    "news": partial(_wikinews, "text"),
    "news-and-encyclopedia": _qanom,
    "non-fiction": partial(_lines, "oanc-written2/written_2/non-fiction/OUP/*/*.txt"),
    "novels": _novels,
    "policies": _policies,
    "reports": partial(_lines, "oanc-technical/technical/911report/*.txt"),
    "science": partial(_blocks, "oanc-technical/technical/plos/*.txt"),
    "speeches": _speeches,
    "travel": partial(_blocks, "oanc-written2/written_2/travel_guides/*/*.txt"),
}


def read_genre(downloads: Path, genre: str) -> list[str]:
    """Return each distinct paragraph of a genre on one line, except those with broken bytes."""
    paragraphs = (" ".join(text.split()) for text in GENRES[genre](downloads))
    return [text for text in dict.fromkeys(paragraphs) if text and "\ufffd" not in text]


def read_foreign(downloads: Path) -> list[str]:
    """Return news sentences in Dutch, Icelandic, Indonesian and Japanese."""
    return [line for line in _lines("NTREX/NTREX-128/*.txt", downloads) if line.strip()]


def read_carb_sentences(downloads: Path) -> list[str]:
    """Return the distinct sentences of CaRB's dev half."""
    lines = _lines("CaRB/data/gold/dev.tsv", downloads)
    return list(dict.fromkeys(line.partition("\t")[0] for line in lines if line))
