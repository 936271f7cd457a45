"""The output formats. Each turns a stream of results into a stream of bytes."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from spacy.tokens import Doc, DocBin

from ..annotations.extensions import get_events, get_frames, get_triples
from ..annotations.notation import TreeStyle, bracket_string
from ..annotations.segmentation import marked_sentences
from ..annotations.store import read_sentences, require_tree
from ..inputs.passages import Passage
from .columns import blocks, format_columns
from .pictures import PAGE_END, PAGE_START, Explain, sections
from .readable import format_sentence
from .records import to_record
from .tables import EVENT_HEADER, TRIPLE_HEADER, event_row, triple_row, write_table

# JSON allows these unescaped, but `str.splitlines` would cut a record at them.
_UNICODE_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_PLAIN = TreeStyle()


class Result(NamedTuple):
    passage: Passage
    doc: Doc
    explain: Explain | None = None


Writer = Callable[[Iterable[Result]], Iterator[bytes]]


def write_readable(results: Iterable[Result], style: TreeStyle = _PLAIN) -> Iterator[bytes]:
    for _, doc, explain in results:
        for tokens in marked_sentences(doc[:]):
            yield f"{format_sentence(tokens, explain, style)}\n".encode()


def write_brackets(results: Iterable[Result], style: TreeStyle = _PLAIN) -> Iterator[bytes]:
    for result in results:
        for tokens in marked_sentences(result.doc[:]):
            words = [token.text for token in tokens]
            yield f"{bracket_string(words, style.apply(require_tree(tokens)))}\n".encode()


def write_jsonl(results: Iterable[Result]) -> Iterator[bytes]:
    for passage, doc, explain in results:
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
    """The same records as one array."""
    yield b"["
    for index, line in enumerate(write_jsonl(results)):
        yield (b",\n" if index else b"\n") + line.rstrip(b"\n")
    yield b"\n]\n"


def write_events(results: Iterable[Result], delimiter: str) -> Iterator[bytes]:
    rows = (event_row(each.passage, event) for each in results for event in get_events(each.doc))
    return write_table(EVENT_HEADER, rows, delimiter)


def write_triples(results: Iterable[Result], delimiter: str) -> Iterator[bytes]:
    rows = (triple_row(each.passage, found) for each in results for found in get_triples(each.doc))
    return write_table(TRIPLE_HEADER, rows, delimiter)


def write_conll(results: Iterable[Result]) -> Iterator[bytes]:
    for document, result in enumerate(results):
        parts = (part for whole in read_sentences(result.doc) for part in blocks(whole))
        for number, sentence in enumerate(parts):
            yield f"{format_columns(sentence, f'doc{document}', number)}\n".encode()


def write_docbin(results: Iterable[Result]) -> Iterator[bytes]:
    """The one format that cannot stream: a DocBin is compressed as a whole."""
    yield DocBin(store_user_data=True, docs=(result.doc for result in results)).to_bytes()


def write_html(results: Iterable[Result]) -> Iterator[bytes]:
    yield PAGE_START.encode()
    for _, doc, explain in results:
        yield from (section.encode() for section in sections(doc[:], explain))
    yield PAGE_END.encode()


def choose_writer(name: str, style: TreeStyle, delimiter: str) -> Writer:
    writers: dict[str, Writer] = {
        "readable": partial(write_readable, style=style),
        "brackets": partial(write_brackets, style=style),
        "jsonl": write_jsonl,
        "json": write_json,
        "csv": partial(write_events, delimiter=","),
        "tsv": partial(write_events, delimiter="\t"),
        "triples": partial(write_triples, delimiter=delimiter),
        "conll": write_conll,
        "spacy": write_docbin,
        "html": write_html,
    }
    return writers[name]
