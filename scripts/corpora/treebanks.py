"""This module reads MASC's and CRAFT's trees, with function tags, in EWT's conventions."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from spacy_ssprpn.annotations.readers import penn
from spacy_ssprpn.annotations.readers.penn import EMPTY_TAG, Malformed, TreeBuilder, unescape
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Bracket, Tree

# The labels that EWT has.
PHRASES = penn.PHRASES - {"META", "NX"}
TAGS = penn.TAGS - {"#", "-LSB-", "-RSB-", "CODE", "SU"}
FUNCTIONS = penn.FUNCTIONS - {"FRM"}

_TOKEN = re.compile(r"\(([^()\s]+)\s+([^()\s]+)\s*\)|\(([^()\s]*)|\)")
_TREE_START = re.compile(r"^(?=\()", re.MULTILINE)
_CRAFT_WRAPPERS = {"TITLE", "HEADING", "CAPTION", "CIT"}
_MASC_SPELLINGS = {"RSQUO": "'", "$$": "/", "XTILDE": "~"}
_MASC_MARKUP = "CODE"
# MASC tags real parentheses as markup, and often attaches them to the wrong phrase.
_MASC_PARENTHESIS = re.compile(r"\(CODE -[LR]RB-\)")
# Of each this many files, in the order of their names, one is for dev and one for test.
_MASC_CYCLE = 16
_MASC_HELD_OUT = {5: "dev", 13: "test"}


def read_masc_trees(downloads: Path, split: str) -> Iterator[list[Sentence]]:
    """Yield the documents of a split of MASC's further trees."""
    folder = downloads / "masc-ptb" / "masc" / "annotations" / "Penn_Treebank" / "MASC2and3"
    for index, path in enumerate(sorted(folder.glob("*.mrg"), key=lambda path: path.name)):
        if _MASC_HELD_OUT.get(index % _MASC_CYCLE, "train") == split:
            texts = (text for text in _tree_texts(path) if not _MASC_PARENTHESIS.search(text))
            sentences = [sentence for text in texts if (sentence := _read(_respelled(text)))]
            yield [each for each in sentences if split != "train" or not _lost_a_mark(each)]


def read_craft(downloads: Path, split: str) -> Iterator[list[Sentence]]:
    """Yield the articles of a split of CRAFT."""
    root = downloads / "craft"
    names = (root / "articles" / "ids" / f"craft-ids-{split}.txt").read_text("utf-8").split()
    for name in names:
        path = root / "structural-annotation" / "treebank" / "penn" / f"{name}.tree"
        # The manifest leaves out the articles whose licences are not open.
        if path.exists():
            yield [sentence for text in _tree_texts(path) if (sentence := _read(text))]


def _tree_texts(path: Path) -> list[str]:
    """Split a file into trees by indentation, so that an unbalanced tree spoils only itself."""
    return _TREE_START.split(path.read_text("utf-8", errors="replace"))


def _lost_a_mark(sentence: Sentence) -> bool:
    """Tell whether a "?" stands for a dash, quote or apostrophe, as in some MASC files."""
    tags = sentence.tree.tags if sentence.tree else ()
    pairs = zip(sentence.words, tags, strict=True)
    return any("?" in word and tag not in (".", "ADD") for word, tag in pairs)


def _respelled(text: str) -> str:
    for code, mark in _MASC_SPELLINGS.items():
        text = text.replace(code, mark)
    return text


def _read(text: str) -> Sentence | None:
    """Read a tree, or return None if it is malformed, is empty or has a label that EWT lacks."""
    builder, words = TreeBuilder(), []
    try:
        for token in _TOKEN.finditer(text):
            tag, word, label = token.groups()
            if token[0] == ")":
                builder.close()
            elif word is None:
                builder.open(label)
            elif tag not in (EMPTY_TAG, _MASC_MARKUP):
                builder.add_word(tag)
                words.append(unescape(word))
        tree = builder.finish()
    except Malformed:
        return None
    tree = tree.remapped(_with_sided_quotes(tree), _unwrapped)
    known = TAGS.issuperset(tree.tags) and PHRASES.issuperset(b.label for b in tree.brackets)
    if not (words and known) or "\ufffd" in text:
        return None
    functions = tuple(tuple(sorted(FUNCTIONS.intersection(f))) for f in tree.functions or ())
    return Sentence(tuple(words), replace(tree, functions=functions or ((),) * len(tree.brackets)))


def _unwrapped(bracket: Bracket) -> Bracket | None:
    return None if bracket.label in _CRAFT_WRAPPERS else bracket


def _with_sided_quotes(tree: Tree) -> list[str]:
    """Return the tags with opening and closing quotes told apart, which MASC does not do."""
    tags, is_open = list(tree.tags), False
    for index, tag in enumerate(tags):
        if tag == '"':
            ends = index == len(tags) - 1 or (index > 0 and tags[index - 1] == ".")
            is_open = not (is_open or ends)
            tags[index] = "``" if is_open else "''"
    return tags
