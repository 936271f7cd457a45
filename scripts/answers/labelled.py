"""The sentences that the factuality head learns from are read and analysed here."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from torch import Tensor

from spacy_ssprpn.annotations.readers.lines import numbered_lines
from spacy_ssprpn.pipeline.labeller.model import Labeller
from spacy_ssprpn.pipeline.parser.model import Parser
from spacy_ssprpn.structures.frames import Query
from spacy_ssprpn.structures.sentences import Sentence

# For each sentence's words: a predicate's position -> from -3 (did not happen) to 3 (happened)
Labels = dict[tuple[str, ...], dict[int, float]]

IT_HAPPENED_TRAIN = "factuality/glue_data/UDS_IH2/train.jsonl"
IT_HAPPENED_DEV = "factuality/glue_data/UDS_IH2/dev.jsonl"
MEGA_VERIDICALITY = "factuality/glue_data/MV2/mv2-all/train.jsonl"
_MARK = re.compile(r"\[([+-])([^\]]+)\]")
_AT_ONCE = 500


class Example(NamedTuple):
    """An example is an analysed sentence with its labels and the encoder's states."""

    sentence: Sentence
    labels: dict[int, float]
    states: Tensor  # [words, width], in float16 to save memory


def read_crowd_labels(path: Path) -> Labels:
    """Read It Happened or MegaVeridicality, where a sentence can be on several lines."""
    found: Labels = {}
    for record in (json.loads(line) for _, line in numbered_lines(path) if line.strip()):
        labels = found.setdefault(tuple(record["text"].split()), {})
        labels |= {target["span1"][0]: target["label"] for target in record["targets"]}
    return found


def read_marked(path: Path, nlp: Language) -> Labels:
    """Read sentences whose predicates are marked as [+happened] or [-not]."""
    found: Labels = {}
    for _, line in numbered_lines(path):
        if line.strip() and not line.startswith("#"):
            marks = enumerate(_MARK.finditer(line))
            labels = {mark.start() - 3 * k: 3.0 if mark[1] == "+" else -3.0 for k, mark in marks}
            doc = nlp.make_doc(_MARK.sub(r"\2", line.rstrip()))
            found[tuple(t.text for t in doc)] = {t.i: labels[t.idx] for t in doc if t.idx in labels}
    return found


def verdict(label: float) -> bool | None:
    """Tell whether a label counts as happened, or return None where the crowd was unsure."""
    return True if label >= 2 else False if label <= 0.5 else None


def analysed(parser: Parser, labeller: Labeller, labels: Labels) -> Iterator[Example]:
    """Yield each sentence with its tree, frames and states, from one pass of the encoder."""
    sentences = list(labels)
    for start in range(0, len(sentences), _AT_ONCE):
        part: Sequence[tuple[str, ...]] = sentences[start : start + _AT_ONCE]
        states = labeller.encode(part)
        trees = parser.parse(part, states=states)
        rows = list(zip(part, trees, states, strict=True))
        frames = labeller.frames(
            [Query(words, None, tree.tags, each) for words, tree, each in rows]
        )
        for (words, tree, each), found in zip(rows, frames, strict=True):
            yield Example(Sentence(words, tree, found), labels[words], each.vectors.half().clone())
