"""The English Web Treebank: PropBank's wordless trees and frames, joined to UD's words."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from ..structures.sentences import Sentence
from .columns import read_columns
from .lines import numbered_lines

SPLITS = ("train", "dev", "test")


def read_ewt(
    downloads: Path, split: str, report: Callable[[str], None]
) -> Iterator[list[Sentence]]:
    """The documents of a split. What does not join word for word is reported and left out."""
    release = downloads / "propbank-release"
    for _, line in numbered_lines(release / "docs" / "evaluation" / f"ewt.{split}.txt"):
        if not line.strip():
            continue
        listed = Path(line.strip().removesuffix(".conllu"))
        skeleton_path = release / "data" / "google" / "ewt" / f"{listed}.gold_skel"
        if not skeleton_path.exists():
            report(f"{listed}: document left out, as it has no PropBank annotation")
            continue
        sources = downloads / "UD_English-EWT" / "not-to-release" / "sources"
        texts = _conllu_words(sources / listed.parts[0] / f"{listed.name}.conllu")
        skeletons = list(read_columns(skeleton_path))
        if len(texts) != len(skeletons):
            report(f"{listed}: document left out: {len(skeletons)} trees, {len(texts)} sentences")
            continue
        document = []
        for number, (skeleton, words) in enumerate(zip(skeletons, texts, strict=True), start=1):
            if len(skeleton) == len(words):
                document.append(replace(skeleton, words=words))
            else:
                counts = f"{len(skeleton)} leaves, {len(words)} words"
                report(f"{listed}: sentence {number} left out: {counts}")
        if document:
            yield document


def _conllu_words(path: Path) -> list[tuple[str, ...]]:
    sentences: list[list[str]] = []
    for _, line in numbered_lines(path):
        index, _, rest = line.partition("\t")
        if index == "1":
            sentences.append([])
        # Ranges (1-2) and empty nodes (1.1) are not words.
        if index.isdigit():
            sentences[-1].append(rest.partition("\t")[0])
    return [tuple(words) for words in sentences]
