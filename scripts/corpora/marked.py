"""Frames marked in running words, one a line: `[ARG0 Ann] [feed.01 fed] [ARG1 the cat] .`"""

import re
from collections.abc import Iterator
from pathlib import Path

from spacy_ssprpn.annotations.readers.lines import numbered_lines
from spacy_ssprpn.annotations.readers.propositions import make_frame
from spacy_ssprpn.errors import InputError
from spacy_ssprpn.structures.frames import Frame
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Bracket

_PIECE = re.compile(r"\[(\S+) ([^\[\]]+)\]|\S+")


def read_marked(path: str | Path) -> Iterator[Sentence]:
    """Lines with the same words make one sentence. Other words may be predicates too."""
    found: dict[tuple[str, ...], dict[int, Frame]] = {}
    for number, line in numbered_lines(path):
        if not line.strip() or line.startswith("#"):
            continue
        words: list[str] = []
        spans = []
        for piece in _PIECE.finditer(line):
            start = len(words)
            words += (piece[2] or piece[0]).split()
            if piece[1]:
                spans.append(Bracket(start, len(words), piece[1]))
        predicates = [span for span in spans if "." in span.label]
        if len(predicates) != 1:
            raise InputError.at(path, number, "mark one predicate, as in [feed.01 fed]")
        spans.remove(predicate := predicates[0])
        frame = make_frame(predicate.start, predicate.label, spans)
        found.setdefault(tuple(words), {})[frame.predicate] = frame
    for key, frames in found.items():
        yield Sentence(key, frames=tuple(frames[k] for k in sorted(frames)), all_predicates=False)
