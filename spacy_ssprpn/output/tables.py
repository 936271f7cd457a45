"""Events, triples and matches as rows of a table that a spreadsheet opens safely."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from spacy.tokens import Span

from ..annotations.drawing import one_line
from ..annotations.events.views import DocEvent, DocTriple
from ..pipeline.inputs.passages import Passage

Row = Sequence[str | int | float | bool]

_ROLE_COLUMNS = {f"ARG{number}": f"ARG{number}" for number in range(5)}
_ROLE_COLUMNS |= {"ARGM-TMP": "time", "ARGM-LOC": "place"}
_SAID_BY_FIELDS = ("ARGM-MOD", "ARGM-NEG")
# A spreadsheet would run these as a formula, or change them: "007", "3-4", "1e5", 16 digits.
_NOT_TEXT = re.compile(r"[-=+@'＝＋－＠].*|0\d+|\d+([-/:]\d+)+|[\d.]+[eE][-+]?\d+|\d{16,}")

PLACE = ("file", "line", "start")
EVENT_HEADER = (
    *(*PLACE, "predicate", "lemma", "roleset", "negated", "modal", "asserted", "passive", "parent"),
    *(*_ROLE_COLUMNS.values(), "other", "names", "sentence"),
)
TRIPLE_HEADER = (*PLACE, "subject", "relation", "object", "score", "asserted", "sentence")
MATCH_HEADER = (*PLACE, "label", "match", "sentence")
# Every row repeats its sentence, so without a limit one long sentence would fill the disk.
_CONTEXT_TOKENS = 80


def event_row(passage: Passage, event: DocEvent) -> Row:
    cells: dict[str, list[str]] = {column: [] for column in (*_ROLE_COLUMNS.values(), "other")}
    for role in event.roles:
        if role.label in _ROLE_COLUMNS:
            cells[_ROLE_COLUMNS[role.label]].append(role.text)
        elif role.label not in _SAID_BY_FIELDS:
            cells["other"].append(f"{role.label}: {role.text}")
    names = (f"{r.label}: {r.name}" for r in event.roles if r.name and "ARGM" not in r.label)
    word, parent = event.predicate, event.parent
    return (
        *(passage.file, passage.line, word.idx),
        " ".join(token.text for token in sorted([word, *event.particles], key=lambda t: t.i)),
        *(event.lemma, event.roleset, event.negated, event.modal or ""),
        *(event.asserted, event.passive, "" if parent is None else parent.predicate.text),
        *("; ".join(texts) for texts in (*cells.values(), names)),
        _context(word.doc[word.i : word.i + 1]),
    )


def triple_row(passage: Passage, triple: DocTriple) -> Row:
    subject = triple.subject_spans[0]
    return (
        *(passage.file, passage.line, subject.start_char),
        *(triple.subject, triple.relation, triple.object),
        *(round(triple.score, 4), triple.asserted, _context(subject)),
    )


def match_row(passage: Passage, match: Span) -> Row:
    return passage.file, passage.line, match.start_char, match.label_, match.text, _context(match)


def write_table(header: Row, rows: Iterable[Row], delimiter: str) -> Iterator[bytes]:
    yield table_line(header, delimiter)
    for row in rows:
        yield table_line(row, delimiter)


def table_line(row: Row, delimiter: str) -> bytes:
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter, lineterminator="\n").writerow(map(_cell, row))
    # Only a file name that is not UTF-8 can fail to encode.
    return line.getvalue().encode(errors="replace")


def _cell(value: str | int | float | bool) -> str:
    if not isinstance(value, str):
        return str(value).lower()
    text = one_line(value)
    return f"'{text}" if _NOT_TEXT.fullmatch(text) else text


def _context(span: Span) -> str:
    """The sentence, as far as it lies near the span's first word."""
    doc, start, end = span.doc, span.start, span.start + 1
    while start > max(span.start - _CONTEXT_TOKENS, 0) and not doc[start].is_sent_start:
        start -= 1
    while end < min(span.start + _CONTEXT_TOKENS, len(doc)) and not doc[end].is_sent_start:
        end += 1
    cut_before = start > 0 and not doc[start].is_sent_start
    cut_after = end < len(doc) and not doc[end].is_sent_start
    return "… " * cut_before + doc[start:end].text + " …" * cut_after
