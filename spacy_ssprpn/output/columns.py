"""A sentence in the column layout of the PropBank release."""

from ..annotations.notation import escape, word_edges
from ..structures.frames import PARTICLE, Argument, Frame
from ..structures.sentences import Sentence
from ..structures.trees import Tree

_BLANK = "-"


def format_columns(sentence: Sentence, document: str, number: int) -> str:
    """Document, sentence, index, word, tag, parse, lemma, roleset, then one column a predicate."""
    length, tree, frames = len(sentence), sentence.tree, sentence.frames or ()
    rolesets = {frame.predicate: escape(frame.roleset) for frame in frames}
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
