"""The output formats. Each renders batches of results as pieces, and joins those into a file."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from spacy.tokens import Doc, DocBin

from ..annotations.extensions import get_events, get_frames, get_triples
from ..annotations.notation import TreeStyle, bracket_string
from ..annotations.segmentation import marked_sentences
from ..annotations.store import read_sentences, require_tree
from ..pipeline.inputs.passages import Passage
from .columns import blocks, format_columns
from .docbin import join_docbins
from .pictures import PAGE_END, PAGE_START, Explain, sections
from .readable import format_sentence
from .records import to_record
from .tables import EVENT_HEADER, TRIPLE_HEADER, Row, event_row, table_line, triple_row

# JSON allows these unescaped, but `str.splitlines` would cut a record at them.
_UNICODE_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_PLAIN = TreeStyle()


class Result(NamedTuple):
    passage: Passage
    doc: Doc
    explain: Explain | None = None
    number: int = 0  # its place in the output


class Writer(NamedTuple):
    """Workers `render`, each without knowing of the others' batches."""

    render: Callable[[Iterable[Result]], Iterator[bytes]]
    join: Callable[[Iterable[bytes]], Iterator[bytes]] = iter


def write_readable(results: Iterable[Result], style: TreeStyle = _PLAIN) -> Iterator[bytes]:
    for _, doc, explain, _ in results:
        for tokens in marked_sentences(doc[:]):
            yield f"{format_sentence(tokens, explain, style)}\n".encode()


def write_brackets(results: Iterable[Result], style: TreeStyle = _PLAIN) -> Iterator[bytes]:
    for result in results:
        for tokens in marked_sentences(result.doc[:]):
            yield f"{bracket_string(tokens.words, style.apply(require_tree(tokens)))}\n".encode()


def write_jsonl(results: Iterable[Result]) -> Iterator[bytes]:
    for passage, doc, explain, _ in results:
        record = {"file": passage.file, "line": passage.line, **to_record(doc)}
        if passage.meta:
            record["meta"] = passage.meta
        if explain is not None:
            frames = [frame for sentence in record["sentences"] for frame in sentence["frames"]]
            for frame, view in zip(frames, get_frames(doc), strict=True):
                frame["explanation"] = str(explain(view))
        line = json.dumps(record, ensure_ascii=False).translate(_UNICODE_LINE_ENDS)
        # Only a file name that is not UTF-8 can fail to encode.
        yield f"{line}\n".encode(errors="replace")


def write_json(results: Iterable[Result]) -> Iterator[bytes]:
    """The same records as the items of one array."""
    for result in results:
        (line,) = write_jsonl([result])
        yield (b",\n" if result.number else b"\n") + line.rstrip(b"\n")


def write_events(results: Iterable[Result], delimiter: str) -> Iterator[bytes]:
    rows = (event_row(each.passage, event) for each in results for event in get_events(each.doc))
    return (table_line(row, delimiter) for row in rows)


def write_triples(results: Iterable[Result], delimiter: str) -> Iterator[bytes]:
    rows = (triple_row(each.passage, found) for each in results for found in get_triples(each.doc))
    return (table_line(row, delimiter) for row in rows)


def write_conll(results: Iterable[Result]) -> Iterator[bytes]:
    for result in results:
        parts = (part for whole in read_sentences(result.doc) for part in blocks(whole))
        for number, sentence in enumerate(parts):
            yield f"{format_columns(sentence, f'doc{result.number}', number)}\n".encode()


def write_docbin(results: Iterable[Result]) -> Iterator[bytes]:
    yield DocBin(store_user_data=True, docs=(result.doc for result in results)).to_bytes()


def write_html(results: Iterable[Result]) -> Iterator[bytes]:
    for _, doc, explain, _ in results:
        yield from (section.encode() for section in sections(doc[:], explain))


def _between(start: bytes, end: bytes, pieces: Iterable[bytes]) -> Iterator[bytes]:
    return chain([start], pieces, [end])


def choose_writer(name: str, style: TreeStyle, delimiter: str) -> Writer:
    def table(write: Callable[..., Iterator[bytes]], header: Row, delimiter: str) -> Writer:
        heading = table_line(header, delimiter)
        return Writer(partial(write, delimiter=delimiter), partial(_between, heading, b""))

    writers = {
        "readable": Writer(partial(write_readable, style=style)),
        "brackets": Writer(partial(write_brackets, style=style)),
        "jsonl": Writer(write_jsonl),
        "json": Writer(write_json, partial(_between, b"[", b"\n]\n")),
        "csv": table(write_events, EVENT_HEADER, ","),
        "tsv": table(write_events, EVENT_HEADER, "\t"),
        "triples": table(write_triples, TRIPLE_HEADER, delimiter),
        "conll": Writer(write_conll),
        "spacy": Writer(write_docbin, join_docbins),
        "html": Writer(write_html, partial(_between, PAGE_START.encode(), PAGE_END.encode())),
    }
    return writers[name]
