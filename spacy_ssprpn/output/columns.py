"""Writes a sentence in the column layout of the PropBank release."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from ..annotations.printing.brackets import escape, word_edges
from ..annotations.readers.columns import UNKNOWN_SENSE
from ..structures.frames import PARTICLE, Argument, Frame
from ..structures.sentences import Sentence
from ..structures.trees import Bracket, Extent, Tree

MAX_WHOLE_WORDS = 500
MIN_BLOCK_WORDS = 80

_BLANK = "-"


def blocks(sentence: Sentence) -> Iterator[Sentence]:
    """Cut a very long sentence into parts, since a block has a cell for each word and predicate.

    Cuts fall between frames, and where the fewest phrases are open.
    """
    if len(sentence) <= MAX_WHOLE_WORDS or not sentence.frames:
        yield sentence
        return
    phrases = [bracket[:2] for bracket in sentence.tree.brackets] if sentence.tree else []
    open_frames = _open_at_gaps(len(sentence), [_reach(frame) for frame in sentence.frames])
    open_phrases = _open_at_gaps(len(sentence), phrases)
    cuts = [0]
    start = MIN_BLOCK_WORDS
    while start + MIN_BLOCK_WORDS < len(sentence):
        free = [gap for gap in range(start, start + MIN_BLOCK_WORDS + 1) if not open_frames[gap]]
        if free:
            cuts.append(min(free, key=open_phrases.__getitem__))
        start = (cuts[-1] if free else start) + MIN_BLOCK_WORDS
    for start, end in pairwise([*cuts, len(sentence)]):
        yield _part(sentence, start, end)


def _reach(frame: Frame) -> Extent:
    """Return the extent from a frame's first word to its last."""
    words = [frame.predicate, *frame.particles]
    words += (at for argument in frame.arguments for at in (argument.start, argument.end - 1))
    return min(words), max(words) + 1


def _open_at_gaps(length: int, extents: list[Extent]) -> list[int]:
    """Count, for each gap between words, the extents that go across it."""
    changes = [0] * (length + 1)
    for start, end in extents:
        changes[start + 1] += 1
        changes[end] -= 1
    return list(accumulate(changes))


def _part(sentence: Sentence, start: int, end: int) -> Sentence:
    """Return some of a sentence's words, with their frames and their part of the tree."""

    def clip(old: Bracket) -> Bracket | None:
        if old.end <= start or end <= old.start:
            return None
        return Bracket(max(old.start, start) - start, min(old.end, end) - start, old.label)

    inside = (frame for frame in sentence.frames or () if start <= frame.predicate < end)
    frames = tuple(frame.moved(lambda gap: gap - start) for frame in inside)
    tree = sentence.tree and sentence.tree.remapped(sentence.tree.tags[start:end], clip)
    return Sentence(sentence.words[start:end], tree, frames)


def format_columns(sentence: Sentence, document: str, number: int) -> str:
    """Return a sentence with a line for each word.

    The columns are document, sentence, index, word, tag, parse, lemma and roleset, and then one
    for each predicate.
    """
    length, tree, frames = len(sentence), sentence.tree, sentence.frames or ()
    rolesets = {frame.predicate: escape(frame.roleset) or UNKNOWN_SENSE for frame in frames}
    columns = [
        [document] * length,
        [str(number)] * length,
        [str(index) for index in range(length)],
        [escape(word) for word in sentence.words],
        [escape(tag) for tag in tree.tags] if tree else [_BLANK] * length,
        _parse_column(tree) if tree else [_BLANK] * length,
        [rolesets.get(index, _BLANK).rsplit(".", 1)[0] or _BLANK for index in range(length)],
        [rolesets.get(index, _BLANK) for index in range(length)],
        *(_role_column(length, frame) for frame in frames),
    ]
    return "".join("\t".join(row) + "\n" for row in zip(*columns, strict=True))


def _parse_column(tree: Tree) -> list[str]:
    cells = [
        "".join(f"({escape(label)}" for label in labels) + "*" + ")" * closed
        for labels, closed in word_edges(tree)
    ]
    cells[0] = f"(TOP{cells[0]}"
    cells[-1] += ")"
    return cells


def _role_column(length: int, frame: Frame) -> list[str]:
    verb = Argument(frame.predicate, frame.predicate + 1, "V")
    particles = (Argument(index, index + 1, PARTICLE) for index in frame.particles)
    cells = ["*"] * length
    for start, end, label, _ in (verb, *particles, *frame.arguments):
        cells[start] = f"({escape(label)}{cells[start]}"
        cells[end - 1] += ")"
    return cells
