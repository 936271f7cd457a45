"""Shows trees and highlighted roles as HTML that needs no script, font or other file."""

import html
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy.tokens import Doc, Span, Token

from ..annotations.events.words import base_label
from ..annotations.frames import DocFrame
from ..annotations.printing.drawing import draw_tree, markup_text, without_controls
from ..annotations.sentences import DocSentence, marked_sentences
from ..files import atomic_path
from .formats import format_for
from .svg import drawings, stack_drawings

Explain = Callable[[DocFrame], object]

# Translucent fills and inherited text colour suit light and dark pages alike.
_STYLE = """<style>
.ssprpn{font:15px/1.4 system-ui,sans-serif;padding:1em 0;border-top:1px solid #8884}
.ssprpn:first-of-type{border-top:0}
.ssprpn .sentence{font-size:1.15em;font-weight:600;margin:0 0 .8em;overflow-wrap:anywhere}
.ssprpn .tree{overflow-x:auto}
.ssprpn .tree svg{display:block;max-width:none}
.ssprpn .frame{display:flex;flex-wrap:wrap;gap:.2em 1em;align-items:baseline;margin-top:.7em}
.ssprpn .roleset{flex:0 0 8em;font-weight:600;overflow-wrap:anywhere}
.ssprpn .roles{flex:1 1 20em;min-width:0;display:flex;flex-wrap:wrap;gap:.35em;
align-items:baseline;overflow-wrap:anywhere}
.ssprpn mark{color:inherit;background:#8882;border-radius:5px;padding:.25em .55em}
.ssprpn mark small{display:block;font-size:.75em;opacity:.85}
.ssprpn .V{background:#f5b40055;font-weight:600}
.ssprpn .ARG0{background:#3b8eea40}
.ssprpn .ARG1{background:#2fb56a40}
.ssprpn .ARG2{background:#b06ae840}
.ssprpn .ARG3,.ssprpn .ARG4,.ssprpn .ARG5{background:#f0625a40}
.ssprpn details{flex-basis:100%;font-size:.85em}
.ssprpn pre{overflow-x:auto}
</style>
"""
PAGE_START = f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Trees and semantic roles</title>
{_STYLE}</head>
<body style="margin:.5em 1.5em">
"""
PAGE_END = "</body>\n</html>\n"


@dataclass(frozen=True, repr=False)
class Picture:
    """Holds the trees and frames of some sentences. A notebook displays it; elsewhere, save it."""

    sections: str
    _spans: Sequence[Span]

    @property
    def page(self) -> str:
        """Return the picture as a whole HTML page."""
        return PAGE_START + self.sections + PAGE_END

    def save(self, path: str | Path) -> None:
        """Write the picture as HTML, or as SVG if the name ends in .svg."""
        if format_for(Path(path), ("html", "svg"), "html") == "svg":
            content = b"".join(stack_drawings(d for span in self._spans for d in drawings(span)))
        else:
            content = self.page.encode()
        with atomic_path(Path(path)) as scratch:
            scratch.write_bytes(content)

    def _repr_html_(self) -> str:
        return _STYLE + self.sections


def render(texts: Doc | Span | Iterable[Doc | Span]) -> Picture:
    """Draw the tree and frames of every sentence that the Docs or Spans touch."""
    spans = [text[:] for text in ([texts] if isinstance(texts, Doc | Span) else texts)]
    return Picture("".join(section for span in spans for section in sections(span)), spans)


def sections(span: Span, explain: Explain | None = None) -> Iterator[str]:
    """Yield an HTML section for each sentence that the span touches."""
    for tokens in map(DocSentence.by_token, marked_sentences(span)):
        frames = tokens.stored_frames
        tree = tokens.tree if frames is None else tokens.stored_tree
        text = markup_text(tokens.text(0, len(tokens)))
        parts = [f'<p class="sentence" dir="auto">{text}</p>']
        if tree is not None:
            parts.append(f'<div class="tree">{draw_tree(tokens.words, tree)}</div>')
        parts += (_frame_row(tokens, DocFrame(tokens, frame), explain) for frame in frames or ())
        # The last two classes keep MathJax from typesetting the text between two dollar signs.
        classes = "ssprpn tex2jax_ignore mathjax_ignore"
        yield f'<section class="{classes}">\n' + "\n".join(parts) + "\n</section>\n"


def _frame_row(sentence: DocSentence, frame: DocFrame, explain: Explain | None) -> str:
    """Return HTML for the words that a frame spans, with each role highlighted."""
    pieces = [_verb_piece(token) for token in (frame.predicate, *frame.particles)]
    for argument in frame.arguments:
        role, meaning = base_label(argument.label), argument.name
        caption = f"{argument.label}: {meaning}" if meaning else argument.label
        mark = (
            f'<mark class="{markup_text(role)}" title="score {argument.score:.2f}">'
            f"{markup_text(argument.text)} <small>{markup_text(caption)}</small></mark>"
        )
        pieces.append((argument.span.start, argument.span.end, mark))
    pieces.sort()
    cells = []
    reached = pieces[0][0]
    for start, end, mark in pieces:
        if between := sentence.words_in(reached, start):
            cells.append(f"<span>{markup_text(sentence.text(between.start, between.stop))}</span>")
        cells.append(mark)
        reached = end
    details = ""
    if explain is not None:
        lines = html.escape(without_controls(str(explain(frame))))
        details = f"<details><summary>Explanation</summary><pre>{lines}</pre></details>"
    return (
        f'<div class="frame"><div class="roleset">{markup_text(frame.title)}</div>'
        f'<div class="roles">{" ".join(cells)}</div>{details}</div>'
    )


def _verb_piece(token: Token) -> tuple[int, int, str]:
    mark = f'<mark class="V">{markup_text(token.text)} <small>V</small></mark>'
    return token.i, token.i + 1, mark
