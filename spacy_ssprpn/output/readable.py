"""Writes a sentence's tree and frames as text for a terminal."""

import textwrap
from collections.abc import Iterator

from ..annotations.frames import DocFrame
from ..annotations.printing.brackets import TreeStyle, escape, escape_leaf, word_edges
from ..annotations.printing.drawing import one_line, without_controls
from ..annotations.sentences import DocSentence
from ..structures.trees import Tree
from .pictures import Explain

_INDENT = "  "
_MAX_INDENTS = 30


def format_sentence(tokens: DocSentence, explain: Explain | None, style: TreeStyle) -> str:
    lines = [one_line(tokens.text(0, len(tokens)))]
    tree = tokens.stored_tree
    if tree is not None:
        lines.append(indented_tree(list(tokens.words), style.apply(tree)))
    for stored in tokens.stored_frames or ():
        frame = DocFrame(tokens, stored)
        lines += _frame_lines(frame)
        if explain is not None:
            lines.append(textwrap.indent(str(explain(frame)), _INDENT * 2 + "| "))
    return without_controls("\n".join(lines)) + "\n"


def indented_tree(words: list[str], tree: Tree) -> str:
    """Return a bracketed tree, with a new line wherever a phrase begins or ends after a word."""
    parts = []
    depth, after_phrase = 1, False
    for index, (labels, closed) in enumerate(word_edges(tree)):
        margin = _INDENT * min(depth, _MAX_INDENTS)
        parts.append(margin if index == 0 else f"\n{margin}" if labels or after_phrase else " ")
        parts += (f"({escape(label)} " for label in labels)
        parts.append(f"({escape(tree.tags[index])} {escape_leaf(words[index])})" + ")" * closed)
        depth += len(labels) - closed
        after_phrase = closed > 0
    return "".join(parts)


def _frame_lines(frame: DocFrame) -> Iterator[str]:
    verb = sorted([frame.predicate, *frame.particles], key=lambda token: token.i)
    sense = f"{frame.roleset}: " if frame.roleset else ""
    yield f"{_INDENT}{sense}{one_line(' '.join(token.text for token in verb))}"
    for argument in frame.arguments:
        meaning = argument.name
        note = f"  [{meaning}]" if meaning else ""
        yield f"{_INDENT * 2}{argument.label:<10} {one_line(argument.text)}{note}"
