"""This module reads the English Web Treebank, joining PropBank's wordless files to UD's words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from spacy_ssprpn.annotations.readers.columns import read_columns
from spacy_ssprpn.annotations.readers.lines import numbered_lines
from spacy_ssprpn.structures.sentences import Sentence

from .running_text import RunningText, read_conllu_text

SPLITS = ("train", "dev", "test")
SHIFTED_RUN = 3

TaggedWord = tuple[str, str]


def read_ewt(
    downloads: Path, split: str, report: Callable[[str], None]
) -> Iterator[list[Sentence]]:
    """Yield the documents of a split. What does not join word for word is reported and left out."""
    release = downloads / "propbank-release"
    for listed, source in listed_documents(downloads, split):
        skeleton_path = release / "data" / "google" / "ewt" / f"{listed}.gold_skel"
        if not skeleton_path.exists():
            report(f"{listed}: document left out, as it has no PropBank annotation")
            continue
        texts = _read_conllu(source)
        skeletons = list(read_columns(skeleton_path))
        if len(texts) != len(skeletons):
            report(f"{listed}: document left out: {len(skeletons)} trees, {len(texts)} sentences")
            continue
        document = []
        for number, (skeleton, text) in enumerate(zip(skeletons, texts, strict=True), start=1):
            words, tags = zip(*text, strict=True)
            if mismatch := _mismatch(skeleton.tree.tags if skeleton.tree else (), tags):
                report(f"{listed}: sentence {number} left out: {mismatch}")
            else:
                document.append(replace(skeleton, words=words))
        if document:
            yield document


def read_ewt_text(downloads: Path, split: str) -> Iterator[RunningText]:
    """Yield each document of a split as it was written, with UD's sentences and words."""
    for _, source in listed_documents(downloads, split):
        yield read_conllu_text(source)


def listed_documents(downloads: Path, split: str) -> Iterator[tuple[Path, Path]]:
    """Yield each document's name in PropBank, and the path of its CoNLL-U file."""
    names = downloads / "propbank-release" / "docs" / "evaluation" / f"ewt.{split}.txt"
    sources = downloads / "UD_English-EWT" / "not-to-release" / "sources"
    for _, line in numbered_lines(names):
        if line.strip():
            listed = Path(line.strip().removesuffix(".conllu"))
            yield listed, sources / listed.parts[0] / f"{listed.name}.conllu"


def _mismatch(leaves: Sequence[str], tags: Sequence[str]) -> str | None:
    """Say why PropBank's tags and UD's cannot be for the same words, or return None.

    One word split and two others merged keep the count, but shift a run of tags by one.
    """
    if len(leaves) != len(tags):
        return f"{len(leaves)} leaves, {len(tags)} words"
    for early, late in ((leaves, tags), (tags, leaves)):
        moved = [late[at] != early[at] == late[at + 1] for at in range(len(tags) - 1)]
        if any(sum(moved[at : at + SHIFTED_RUN]) == SHIFTED_RUN for at in range(len(moved))):
            return "its tags are shifted by one word"
    return None


def _read_conllu(path: Path) -> list[list[TaggedWord]]:
    sentences: list[list[TaggedWord]] = []
    for _, line in numbered_lines(path):
        index, *cells = line.split("\t")
        if index == "1":
            sentences.append([])
        # Ranges (1-2) and empty nodes (1.1) are not words.
        if index.isdigit():
            sentences[-1].append((cells[0], cells[3]))
    return sentences
