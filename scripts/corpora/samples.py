"""This module reads NLTK's samples: Wall Street Journal trees, and CoNLL-2000 and Brown's words."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from spacy_ssprpn.annotations.readers.brackets import read_trees
from spacy_ssprpn.annotations.readers.lines import numbered_lines
from spacy_ssprpn.annotations.readers.penn import unescape
from spacy_ssprpn.structures.sentences import Sentence


def read_wsj_sample(downloads: Path) -> Iterator[list[Sentence]]:
    for path in sorted((downloads / "treebank" / "combined").glob("*.mrg")):
        yield list(read_trees(path))


def read_conll2000(downloads: Path) -> Iterator[Sentence]:
    for name in ("train.txt", "test.txt"):
        rows = (line.split() for _, line in numbered_lines(downloads / "conll2000" / name))
        for has_words, block in groupby(rows, bool):
            if has_words:
                yield Sentence(tuple(unescape(row[0]) for row in block))


def read_brown(downloads: Path) -> Iterator[Sentence]:
    for path in sorted((downloads / "brown").glob("c[a-r][0-9][0-9]")):
        for _, line in numbered_lines(path):
            if words := [tagged.rpartition("/")[0] for tagged in line.split()]:
                yield Sentence(tuple(map(unescape, words)))
