"""Draws a tree as an SVG picture, with its words on one line."""

import html
import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ...structures.trees import Tree
from .brackets import word_edges

# The picture is laid out without a font at hand, so it asks for a fixed-width one.
_FONT = "13px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace"
_CHARACTER_WIDTH = 7.9
_GAP = 14
_ROW = 34
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")


class _Node(NamedTuple):
    x: float
    level: int
    label: str
    children: Sequence["_Node"]


def without_controls(text: str) -> str:
    """Replace control characters, which XML refuses and terminals obey."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def one_line(text: str) -> str:
    return without_controls(" ".join(text.split()))


def markup_text(text: str) -> str:
    return html.escape(one_line(text))


def draw_tree(words: Sequence[str], tree: Tree) -> str:
    edges = list(word_edges(tree))
    widths = [
        _GAP + max(map(text_width, (word, tag, *labels)))
        for word, tag, (labels, _) in zip(words, tree.tags, edges, strict=True)
    ]
    centres = [right - width / 2 for right, width in zip(accumulate(widths), widths, strict=True)]
    nodes = _place_nodes(centres, tree.tags, edges)
    top = nodes[-1].level

    def baseline(level: int) -> int:
        return 14 + (top - level) * _ROW

    def text(x: float, y: int, content: str) -> str:
        return f'<text x="{x:.0f}" y="{y}">{markup_text(content)}</text>'

    # A branch slants down one row and then drops, so it never crosses a deeper neighbour.
    branches = "".join(
        f"M{node.x:.0f} {baseline(node.level) + 5}"
        f"L{child.x:.0f} {baseline(node.level - 1) - 14}V{baseline(child.level) - 14}"
        for node in nodes
        for child in node.children
    )
    phrases = "".join(text(n.x, baseline(n.level), n.label) for n in nodes if n.children)
    tags = "".join(text(n.x, baseline(0), n.label) for n in nodes if not n.children)
    leaves = "".join(
        text(x, baseline(0) + 20, word) for x, word in zip(centres, words, strict=True)
    )
    width, height = round(sum(widths)), baseline(0) + 28
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" text-anchor="middle" fill="currentColor" '
        f'style="font:{_FONT}"><title>Constituency tree</title>'
        f'<path d="{branches}" fill="none" stroke="currentColor" opacity=".4"/>'
        f'<g fill="#2f7fd6" font-weight="bold">{phrases}</g>'
        f'<g opacity=".65">{tags}</g><g>{leaves}</g></svg>'
    )


def _place_nodes(
    centres: Sequence[float], tags: Sequence[str], edges: Sequence[tuple[list[str], int]]
) -> list[_Node]:
    """Place each node one row above its highest child, and list children before parents."""
    nodes: list[_Node] = []
    open_phrases: list[tuple[str, list[_Node]]] = [("", [])]
    for x, tag, (labels, closed) in zip(centres, tags, edges, strict=True):
        open_phrases += [(label, []) for label in labels]
        nodes.append(_Node(x, 0, tag, ()))
        open_phrases[-1][1].append(nodes[-1])
        for _ in range(closed):
            label, children = open_phrases.pop()
            level = 1 + max(child.level for child in children)
            nodes.append(_Node((children[0].x + children[-1].x) / 2, level, label, children))
            open_phrases[-1][1].append(nodes[-1])
    return nodes


def text_width(text: str) -> float:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return (len(text) + wide) * _CHARACTER_WIDTH
