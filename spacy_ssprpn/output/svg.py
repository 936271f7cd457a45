"""Draws sentences as one SVG file: each tree, with the sentence's frames as text below it."""

from collections.abc import Iterable, Iterator
from xml.etree import ElementTree

from spacy.tokens import Span

from ..annotations.frames import DocFrame
from ..annotations.printing.drawing import draw_tree, markup_text, text_width
from ..annotations.sentences import DocSentence, marked_sentences

_NAMESPACE = 'xmlns="http://www.w3.org/2000/svg"'
_LINE_HEIGHT = 20
_MARGIN = 16


def drawings(span: Span) -> Iterator[bytes]:
    """Yield an `svg` element for each tree and each frame, as one line."""
    for tokens in map(DocSentence.by_token, marked_sentences(span)):
        frames = tokens.stored_frames
        tree = tokens.tree if frames is None else tokens.stored_tree
        if tree is not None:
            yield f"{draw_tree(tokens.words, tree)}\n".encode()
        for frame in (DocFrame(tokens, each) for each in frames or ()):
            roles = (f"[{each.label} {each.text}]" for each in frame.arguments)
            text = " ".join([f"{frame.title}:", *roles])
            yield (
                f'<svg {_NAMESPACE} width="{round(text_width(text))}" height="{_LINE_HEIGHT}">'
                f'<text y="14" style="font:13px monospace">{markup_text(text)}</text></svg>\n'
            ).encode()


def stack_drawings(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Join pieces made of `drawings` into one picture, with each drawing below the last."""
    placed, width, height = [], 0, _MARGIN
    for drawing in b"".join(pieces).splitlines():
        size = ElementTree.fromstring(drawing).attrib
        placed.append(b'<g transform="translate(%d %d)">%s</g>\n' % (_MARGIN, height, drawing))
        width, height = max(width, int(size["width"])), height + int(size["height"]) + _MARGIN // 2
    width += 2 * _MARGIN
    yield (
        f'<svg {_NAMESPACE} width="{width}" height="{height}" viewBox="0 0 {width} {height}">\n'
        '<rect width="100%" height="100%" fill="white"/>\n'
    ).encode()
    yield b"".join(placed) + b"</svg>\n"
