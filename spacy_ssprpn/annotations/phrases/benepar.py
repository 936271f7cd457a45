"""Adds benepar's attributes to Spans and Tokens.

As in benepar, a unary chain is one constituent with several labels, and each word is one too.
White space is no leaf here: it has no labels, and the edges of a span may hold any amount of it.
"""

from collections.abc import Iterator

from spacy.tokens import Span, Token

from ...errors import AnnotationError
from ...structures.trees import Extent, Tree
from ..extensions import Getters, register_getters
from ..printing.brackets import bracket_string
from ..sentences import DocSentence, marked_sentences
from .constituents import Constituent, locate, words_of


class NonConstituentException(AnnotationError):
    """Says that a span is not a node of its sentence's tree."""


def register_benepar_extensions() -> None:
    """Register benepar's attribute names. Calling it again does nothing."""
    shared: Getters = {"labels": get_labels, "parse_string": get_parse_string, "parent": get_parent}
    register_getters(Token, shared)
    register_getters(Span, {**shared, "constituents": get_constituents, "children": get_children})


def get_labels(text: Span | Token) -> tuple[str, ...]:
    node = _node(text)
    if node is None:
        return ()
    return tuple(each.label for each in node.tree.brackets if each[:2] == (node.start, node.end))


def get_parse_string(text: Span | Token) -> str:
    node = _node(text)
    return "" if node is None else bracket_string(node.words(), node.subtree())


def get_parent(text: Span | Token) -> Span | None:
    node = _node(text)
    if node is None:
        return _phrase_around_space(_as_span(text))
    above = [
        (start, end)
        for start, end in _extents(node.tree)
        if start <= node.start and node.end <= end and (start, end) != (node.start, node.end)
    ]
    return _span(node.sentence, above[-1]) if above else None


def get_constituents(span: Span) -> Iterator[Span]:
    node = _node(span)
    if node is not None:
        yield span
        yield from (_span(node.sentence, extent) for extent in _extents_below(node))


def get_children(span: Span) -> Iterator[Span]:
    node = _node(span)
    if node is None:
        return
    reached = node.start
    for start, end in _extents_below(node):
        if start == reached:
            reached = end
            yield _span(node.sentence, (start, end))


def _as_span(text: Span | Token) -> Span:
    return text.doc[text.i : text.i + 1] if isinstance(text, Token) else text


def _node(text: Span | Token) -> Constituent | None:
    """Return the node that the text stands for, or None if it has no words."""
    span = _as_span(text)
    node = locate(span)
    if node is None and words_of(span):
        raise NonConstituentException(f"Span is not a constituent: {span.text[:80]}")
    return node


def _extents(tree: Tree) -> list[Extent]:
    """Return the extents of the sentence, its phrases and its words, in pre-order."""
    words = ((index, index + 1) for index in range(len(tree)))
    extents = {(0, len(tree)), *((start, end) for start, end, _ in tree.brackets), *words}
    return sorted(extents, key=lambda extent: (extent[0], -extent[1]))


def _extents_below(node: Constituent) -> list[Extent]:
    inside = [each for each in _extents(node.tree) if node.start <= each[0] < each[1] <= node.end]
    return inside[1:]


def _span(tokens: DocSentence, extent: Extent) -> Span:
    """Return a node's Span. For the root, that is the one of `doc.sents`, with its white space."""
    return tokens[0].sent if extent == (0, len(tokens)) else tokens.span(*extent)


def _phrase_around_space(space: Span) -> Span | None:
    for tokens in map(DocSentence.by_token, marked_sentences(space)):
        for extent in reversed(_extents(tokens.tree)):
            phrase = _span(tokens, extent)
            if phrase.start <= space.start and space.end <= phrase.end:
                return phrase
    return None
