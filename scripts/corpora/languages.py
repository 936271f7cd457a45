"""This module reads treebanks and raw text in Japanese, Indonesian and Icelandic."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, chain, pairwise
from pathlib import Path

from spacy_ssprpn.annotations.readers.brackets import read_trees
from spacy_ssprpn.annotations.readers.lines import numbered_lines
from spacy_ssprpn.structures.sentences import Sentence

# Of each 16 documents, in the order of their names.
_KEYAKI_SPLITS = {1: "dev", 3: "test", 11: "test"}
_GREYNIR_SPLITS = {1: "dev"}
_CYCLE = 16
_UNBALANCED = "greynir_corpus_00200.gld"
# IcePaHC parts a noun from its article, as in `hús$ $ið`.
_PARTED = re.compile(r"\$ \$?|\$")
_NEWS_CODES = {"ja": "jpn", "id": "ind", "is": "isl"}


def read_keyaki(downloads: Path, split: str) -> Iterator[list[Sentence]]:
    """Yield the documents of a split of the Japanese treebank Keyaki."""
    for path in _share(downloads / "keyaki" / "treebank", "*.psd", _KEYAKI_SPLITS, split):
        yield list(read_trees(path))


def read_icon(downloads: Path, split: str) -> Iterator[list[Sentence]]:
    """Yield a split of the Indonesian treebank ICON, as one document."""
    yield list(read_trees(downloads / "icon" / "id" / "constituency" / f"{split}.txt"))


def read_greynir(downloads: Path, split: str) -> Iterator[list[Sentence]]:
    """Yield the documents of an Icelandic split. Greynir's `devset` gives our train and dev."""
    if split == "test":
        paths = sorted((downloads / "greynir" / "testset" / "psd").glob("*.gld"))
    else:
        paths = _share(downloads / "greynir" / "devset" / "psd", "*.gld", _GREYNIR_SPLITS, split)
    for path in paths:
        if path.name != _UNBALANCED:
            yield list(map(split_at_spaces, read_trees(path)))


def read_icepahc_words(downloads: Path) -> Iterator[list[str]]:
    """Yield the words of IcePaHC's sentences. Its trees follow another scheme than Greynir's."""
    for path in sorted((downloads / "icepahc" / "finished").glob("*.psd")):
        words: list[str] = []
        for sentence in read_trees(path):
            words += _PARTED.sub("", " ".join(sentence.words)).split()
            # Each main clause has its own tree, so a sentence runs on to its final mark.
            if not (sentence.words[-1][-1].isalnum() or sentence.words[-1] in ",;"):
                yield words
                words = []


def read_news(downloads: Path, lang: str) -> Iterator[str]:
    """Yield NTREX's news sentences in a language."""
    path = downloads / "NTREX" / "NTREX-128" / f"newstest2019-ref.{_NEWS_CODES[lang]}.txt"
    return (line for _, line in numbered_lines(path))


def read_japanese_wikipedia(downloads: Path) -> Iterator[str]:
    """Yield the sentences of the Japanese Wikipedia corpus, except the bracketed asides."""
    for path in sorted((downloads / "ja-wikipedia" / "org").glob("*/*.org")):
        for header, line in pairwise(line for _, line in numbered_lines(path)):
            if header.startswith("# S-ID") and "括弧始" not in header:
                yield line


def split_at_spaces(sentence: Sentence) -> Sentence:
    """Split each word that holds spaces into several with its tag, as a tokeniser would."""
    tree, parts = sentence.tree, [word.split() for word in sentence.words]
    assert tree
    at = [0, *accumulate(map(len, parts))]
    tags = tuple(tag for tag, part in zip(tree.tags, parts, strict=True) for _ in part)
    brackets = tuple(b._replace(start=at[b.start], end=at[b.end]) for b in tree.brackets)
    return Sentence(tuple(chain(*parts)), replace(tree, tags=tags, brackets=brackets))


def _share(folder: Path, pattern: str, splits: dict[int, str], split: str) -> list[Path]:
    paths = sorted(folder.glob(pattern), key=lambda path: path.name)
    return [path for k, path in enumerate(paths) if splits.get(k % _CYCLE, "train") == split]
