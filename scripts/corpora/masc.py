"""This module reads part of MASC, joining PropBank's wordless files to the words of its trees."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

from spacy_ssprpn.annotations.readers.columns import read_columns
from spacy_ssprpn.annotations.readers.lines import numbered_lines
from spacy_ssprpn.annotations.readers.penn import EMPTY_TAG, unescape
from spacy_ssprpn.structures.sentences import Sentence

_LEAF = re.compile(r"\(([^()\s]+)\s+([^()\s]+)\)")
_TREE_FILE_NAMES = {"sw2014-ms98-a-trans": "sw2014-UTF16-ms98-a-trans"}


def read_masc(
    downloads: Path, names: Iterable[str], report: Callable[[str], None]
) -> Iterator[list[Sentence]]:
    """Yield the documents with names such as `spoken/00/ReidSandra`, aligned on their tags."""
    skeleton_folder = downloads / "propbank-release" / "data" / "oanc" / "masc"
    tree_folder = downloads / "masc" / "1" / "original-annotations" / "Penn_Treebank"
    for name in names:
        stem = Path(name).name
        skeletons = list(read_columns(skeleton_folder / f"{name}.gold_skel"))
        leaves = _leaves(tree_folder / f"{_TREE_FILE_NAMES.get(stem, stem)}.mrg")
        matcher = SequenceMatcher(
            a=[skeleton.tree.tags if skeleton.tree else () for skeleton in skeletons],
            b=[tuple(tag for tag, _ in tree) for tree in leaves],
            autojunk=False,
        )
        document = []
        for outcome, first, last, first_tree, last_tree in matcher.get_opcodes():
            if outcome == "equal":
                pairs = zip(skeletons[first:last], leaves[first_tree:last_tree], strict=True)
                for skeleton, tree in pairs:
                    words = tuple(unescape(word) for _, word in tree)
                    document.append(replace(skeleton, words=words))
            else:
                for number in range(first + 1, last + 1):
                    report(f"{name}: sentence {number} left out: no tree has its tags")
        yield document


def _leaves(path: Path) -> list[list[tuple[str, str]]]:
    """Return the tags and words of each tree. Some are unbalanced, so indentation parts them."""
    trees: list[list[tuple[str, str]]] = []
    for _, line in numbered_lines(path):
        if line.startswith("("):
            trees.append([])
        for tag, word in _LEAF.findall(line):
            if tag != EMPTY_TAG:
                trees[-1].append((tag, word))
    return trees
