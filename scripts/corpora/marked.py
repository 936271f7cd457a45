"""This module reads lists of frames such as `[ARG0 Ann] [feed.01 fed] [ARG1 the cat] .`"""

from collections.abc import Iterator
from pathlib import Path

from spacy_ssprpn.annotations.readers.lines import numbered_lines
from spacy_ssprpn.annotations.readers.marked import read_frame
from spacy_ssprpn.annotations.readers.penn import Malformed
from spacy_ssprpn.errors import InputError
from spacy_ssprpn.structures.frames import Frame
from spacy_ssprpn.structures.sentences import Sentence


def read_marked(path: str | Path) -> Iterator[Sentence]:
    """Yield a sentence for all lines with the same words. It may have further predicates."""
    found: dict[tuple[str, ...], dict[int, Frame]] = {}
    for number, line in numbered_lines(path):
        if not line.strip() or line.startswith("#"):
            continue
        try:
            words, frame = read_frame(line)
        except Malformed as problem:
            raise InputError.at(path, number, str(problem)) from None
        found.setdefault(words, {})[frame.predicate] = frame
    for key, frames in found.items():
        yield Sentence(key, frames=tuple(frames[k] for k in sorted(frames)), all_predicates=False)
