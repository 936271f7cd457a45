"""Renders analysed Docs in each output format, as chunks of bytes that join into a file."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from spacy.tokens import Doc, DocBin

from ..annotations.extensions import get_frames
from ..annotations.plain_data import as_data, read_sentences
from ..annotations.printing.brackets import TreeStyle, bracket_string
from ..annotations.readers import marked
from ..annotations.sentences import marked_sentences
from ..pipeline.inputs.passages import ORIGIN, Passage
from .columns import blocks, format_columns
from .docbin import join_docbins
from .formats import FORMATS
from .pictures import PAGE_END, PAGE_START, Explain, sections
from .readable import format_sentence
from .records import to_record
from .sheets import between, json_array, json_line, table_writer
from .svg import drawings, stack_drawings
from .tables import TABLES

_PLAIN = TreeStyle()


class Result(NamedTuple):
    """Holds a passage with its analysed Doc."""

    passage: Passage
    doc: Doc
    explain: Explain | None = None
    number: int = 0  # its place in the output


class Writer(NamedTuple):
    """Renders batches of results as bytes, in any process, and joins those bytes into a file."""

    render: Callable[[Iterable[Result]], Iterator[bytes]]
    join: Callable[[Iterable[bytes]], Iterator[bytes]] = iter


def write_readable(results: Iterable[Result], style: TreeStyle = _PLAIN) -> Iterator[bytes]:
    for _, doc, explain, _ in results:
        for tokens in marked_sentences(doc[:]):
            yield f"{format_sentence(tokens, explain, style)}\n".encode()


def write_brackets(results: Iterable[Result], style: TreeStyle = _PLAIN) -> Iterator[bytes]:
    for result in results:
        for tokens in marked_sentences(result.doc[:]):
            yield f"{bracket_string(tokens.words, style.apply(tokens.tree))}\n".encode()


def write_jsonl(results: Iterable[Result]) -> Iterator[bytes]:
    for passage, doc, explain, _ in results:
        record = {"file": passage.file, "line": passage.line, **to_record(doc)}
        if passage.meta:
            record["meta"] = passage.meta
        if explain is not None:
            frames = [frame for sentence in record["sentences"] for frame in sentence["frames"]]
            for frame, view in zip(frames, get_frames(doc), strict=True):
                frame["explanation"] = str(explain(view))
        yield json_line(record)


def write_marked(results: Iterable[Result]) -> Iterator[bytes]:
    for passage, doc, _, _ in results:
        origin = f"\n# {' '.join(passage.file.split())}:{passage.line}\n"
        for sentence in as_data(marked_sentences(doc[:])):
            yield (origin + marked.marked_text(sentence)).encode(errors="replace")


def write_conll(results: Iterable[Result]) -> Iterator[bytes]:
    for result in results:
        parts = (part for whole in read_sentences(result.doc) for part in blocks(whole))
        for number, sentence in enumerate(parts):
            yield f"{format_columns(sentence, f'doc{result.number}', number)}\n".encode()


def write_docbin(results: Iterable[Result]) -> Iterator[bytes]:
    docs = DocBin(store_user_data=True)
    for passage, doc, _, _ in results:
        origin = {"file": passage.file, "line": passage.line, "meta": passage.meta}
        doc.spans[ORIGIN] = []
        doc.spans[ORIGIN].attrs = json.loads(json_line(origin), parse_int=_storable_integer)
        docs.add(doc)
    yield docs.to_bytes()


def _storable_integer(digits: str) -> int | str:
    """Keep a number as text if it is too large for a .spacy file."""
    return int(digits) if abs(int(digits)) < 2**63 else digits


def write_html(results: Iterable[Result]) -> Iterator[bytes]:
    for _, doc, explain, _ in results:
        yield from (section.encode() for section in sections(doc[:], explain))


def write_svg(results: Iterable[Result]) -> Iterator[bytes]:
    return (drawing for result in results for drawing in drawings(result.doc[:]))


def choose_writer(name: str, style: TreeStyle, kind: str, carried: Sequence[str] = ()) -> Writer:
    """Return a format's writer. A table is a file of type `kind`, with `carried` input columns."""
    if rows := FORMATS[name].table:
        table, find = TABLES[rows]
        encode, join = table_writer(kind, table.header, carried)

        def write_rows(results: Iterable[Result]) -> Iterator[bytes]:
            for passage, doc, _, _ in results:
                yield from map(encode, table.rows(passage, doc, find(doc), carried))

        return Writer(write_rows, join)
    writers = {
        "readable": Writer(partial(write_readable, style=style)),
        "brackets": Writer(partial(write_brackets, style=style)),
        "jsonl": Writer(write_jsonl),
        "json": Writer(write_jsonl, json_array),
        "marked": Writer(write_marked, partial(between, marked.HEADER.encode(), b"")),
        "conll": Writer(write_conll),
        "spacy": Writer(write_docbin, join_docbins),
        "html": Writer(write_html, partial(between, PAGE_START.encode(), PAGE_END.encode())),
        "svg": Writer(write_svg, stack_drawings),
    }
    return writers[name]
