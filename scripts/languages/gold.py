"""Reads the role corpora that the multilingual model is measured on, and never trained on."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from spacy_ssprpn.structures.frames import UNKNOWN_ROLESET, Argument, Frame
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.words import is_punctuation

_ANCORA_STEP = 40
_VERB_GROUPS = ("grup.verb", "infinitiu", "gerundi", "participi")
_MODIFIERS = {"tmp": "TMP", "loc": "LOC", "cau": "CAU", "mnr": "MNR", "fin": "PRP"}
_MODIFIERS |= {"ext": "EXT", "atr": "PRD"}


class HeadRoles(NamedTuple):
    """Holds a sentence of Universal Propositions, whose arguments are single head words."""

    words: tuple[str, ...]
    governors: list[int | None]  # each word's dependency head; None for punctuation
    roles: dict[int, list[tuple[int, str]]]  # for each verb, its arguments' heads and labels

    def head_of(self, start: int, end: int) -> int:
        """Return the span's first word that is no punctuation and depends on a word outside it."""
        inside = range(start, end)
        outward = (k for k in inside if (up := self.governors[k]) is not None and up not in inside)
        return next(outward, start)


def read_propositions(roles: Path, words: Path) -> Iterator[HeadRoles]:
    """Join a .conllup file of Universal Propositions to the .conllu file that has its words."""
    treebank = dict(_blocks(words))
    for name, rows in _blocks(roles):
        tokens = treebank[name]
        frames = {
            int(row[0]) - 1: [_head_role(each) for each in row[2].split("|") if each != "_"]
            for row in rows
            if row[1] != "_" and tokens[int(row[0]) - 1][3] == "VERB"
        }
        governors = [None if token[3] == "PUNCT" else int(token[6]) - 1 for token in tokens]
        yield HeadRoles(tuple(token[1] for token in tokens), governors, frames)


def _blocks(path: Path) -> Iterator[tuple[str, list[list[str]]]]:
    """Yield each sentence's id, and the columns of its words."""
    for block in path.read_text(encoding="utf-8-sig").split("\n\n"):
        if name := re.search("^# sent_id = (.*)", block, re.MULTILINE):
            rows = (line.split("\t") for line in block.split("\n"))
            yield name[1], [row for row in rows if row[0].isdigit()]


def _head_role(entry: str) -> tuple[int, str]:
    label, position = entry.split(":")
    return int(position) - 1, re.sub(r"\bA(?=[\dAM])", "ARG", label, count=1)


def trimmed(words: Sequence[str], positions: Iterable[int], label: str) -> Argument | None:
    """Return an argument without the punctuation at its edges, or None if no word is left."""
    kept = [k for k in positions if not is_punctuation(words[k])]
    return Argument(kept[0], kept[-1] + 1, label) if kept else None


def read_ancora(folder: Path, first_file: int) -> Iterator[Sentence]:
    """Yield the sentences of every 40th file of AnCora, with their verbs' gold roles."""
    for path in sorted(folder.rglob("*.xml"))[first_file::_ANCORA_STEP]:
        yield from map(_ancora_sentence, ElementTree.parse(path).iter("sentence"))


def _ancora_sentence(root: ElementTree.Element) -> Sentence:
    words: list[str] = []
    places: dict[ElementTree.Element, range] = {}
    for leaf in root.iter():
        if leaf.get("wd") and leaf.get("elliptic") != "yes":
            parts = [part for part in leaf.attrib["wd"].split("_") if part]
            places[leaf] = range(len(words), len(words) + len(parts))
            words += parts

    def argument(node: ElementTree.Element) -> Argument | None:
        covered = [k for leaf in node.iter() for k in places.get(leaf, ())]
        label = node.get("arg", "").upper()
        if label == "ARGM":
            label += "-" + _MODIFIERS.get(node.get("tem", ""), "ADV")
        return trimmed(words, covered, label) if re.fullmatch(r"ARG(\d|M-.*)", label) else None

    frames = []
    for clause in root.iter():
        group = next((child for child in clause if child.tag in _VERB_GROUPS), None)
        verbs = [] if group is None else [v for v in group.iter("v") if places.get(v)]
        if verbs and (arguments := tuple(filter(None, map(argument, clause)))):
            frames.append(Frame(places[verbs[-1]][0], UNKNOWN_ROLESET, arguments))
    return Sentence(tuple(words), None, tuple(sorted(frames, key=lambda frame: frame.predicate)))
