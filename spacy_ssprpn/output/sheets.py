"""Writes the rows of any table as CSV, TSV, Excel, JSON or HTML, so that text stays text."""

import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from ..annotations.printing.drawing import markup_text, one_line
from ..errors import SettingError
from .pictures import PAGE_END, PAGE_START

Row = Sequence[Any]

_MOST_SHEET_ROWS = 1_048_576
_MOST_CELL_CHARACTERS = 32_767
_MONTH = (
    "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|t?ember|o?ber)?"
)
# A spreadsheet would run these as formulas.
_FORMULA = re.compile(r"(?![-+]\d[\d.,]*%?$)[-=+@＝＋－＠]")
# It would also change these, into a date, say. They include the apostrophe that escapes a cell.
_CHANGED = re.compile(
    rf"[-=+@'＝＋－＠].*|true|false|#[a-z/0]+[!?]?"
    rf"|(?![1-9]\d{{0,10}}$|0$)(?=.*\d)([-+\d\s.,:/%()$€£¥]|(?<=\d)[etz]|[ap]m|{_MONTH})+",
    re.IGNORECASE,
)
# Some spreadsheets also split at a separator that the file does not use.
_QUOTED = {",": re.compile('[",;]'), "\t": re.compile('"|[,;] ?[-=+@]')}
# JSON allows these unescaped, but `str.splitlines` would cut a record at them.
_UNICODE_LINE_ENDS = re.compile("[\x85\u2028\u2029]")


class TableWriter(NamedTuple):
    """Encodes a table's rows as bytes, in any process, and joins those bytes into a file."""

    encode: Callable[[Row], bytes]
    join: Callable[[Iterable[bytes]], Iterator[bytes]]

    def write(self, rows: Iterable[Row]) -> Iterator[bytes]:
        """Yield the whole file."""
        return self.join(map(self.encode, rows))


def table_writer(kind: str, header: Sequence[str], carried: Sequence[str] = ()) -> TableWriter:
    """Return the writer for one of `formats.TABLE_FILES`.

    `carried` columns are copied from the input. They follow `header`, renamed if they clash.
    """
    names = list(header)
    for name in carried:
        while name.casefold() in map(str.casefold, names):
            name = f"input_{name}"
        names.append(name)
    if kind in ("csv", "tsv"):
        line = partial(_separated_line, "," if kind == "csv" else "\t", len(header))
        return TableWriter(line, partial(between, line(names), b""))
    if kind == "xlsx":
        return TableWriter(json_line, partial(_workbook, names))
    if kind == "html":
        start = f"{PAGE_START}<table>\n".encode() + _html_row("th", names)
        end = f"</table>\n{PAGE_END}".encode()
        return TableWriter(partial(_html_row, "td"), partial(between, start, end))
    join = json_array if kind == "json" else iter
    return TableWriter(lambda row: json_line(dict(zip(names, row, strict=True))), join)


def between(start: bytes, end: bytes, pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Yield `start`, the pieces and `end`. Nothing is yielded if making the first piece fails."""
    pieces = iter(pieces)
    yield from chain([start + next(pieces, b"")], pieces, [end])


def json_line(value: Any) -> bytes:
    """Return a value as one line of JSON."""
    line = json.dumps(value, ensure_ascii=False)
    line = _UNICODE_LINE_ENDS.sub(lambda end: f"\\u{ord(end[0]):04x}", line)
    return _encoded(f"{line}\n")


def json_array(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Join pieces made of `json_line`s into one JSON array."""
    start = b"[\n"
    for piece in filter(None, pieces):
        yield start + b",\n".join(piece.splitlines())
        start = b",\n"
    yield b"\n]\n" if start == b",\n" else b"[\n]\n"


def _separated_line(separator: str, own: int, row: Row) -> bytes:
    """Return a line of CSV or TSV. Cells from the input are escaped only if they are formulas."""
    cells = []
    for index, value in enumerate(row):
        text = _text(value)
        is_at_risk = _CHANGED.fullmatch if index < own else _FORMULA.match
        if text and isinstance(value, str) and is_at_risk(text):
            text = f"'{text}"
        cells.append(
            '"' + text.replace('"', '""') + '"' if _QUOTED[separator].search(text) else text
        )
    return _encoded(separator.join(cells) + "\n")


def _html_row(tag: str, row: Row) -> bytes:
    cells = "".join(f"<{tag}>{markup_text(_text(value))}</{tag}>" for value in row)
    return _encoded(f"<tr>{cells}</tr>\n")


def _workbook(names: Sequence[str], pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Join pieces made of `json_line`s into an Excel file. A full sheet goes on in the next."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def cell(value: Any) -> Any:
        # Excel keeps only 15 digits of a number.
        if isinstance(value, int | float) and abs(value) < 1e15:
            return value
        text = _text(value)
        if len(text) > _MOST_CELL_CHARACTERS:
            raise SettingError(f"{text[:40]!r}… is too long for a cell of Excel; write a .csv file")
        if not text.startswith(("=", "#")):
            return text or None
        # openpyxl would store these as a formula or an error.
        kept = WriteOnlyCell(sheet, text)
        kept.data_type = "s"
        return kept

    book, room = Workbook(write_only=True), 0
    rows: Iterator[Row] = (json.loads(line) for piece in pieces for line in piece.splitlines())
    with ExitStack() as open_sheets:
        for row in chain([next(rows, ())], rows):
            if not room:
                sheet = open_sheets.enter_context(closing(book.create_sheet()))
                sheet.freeze_panes, room = "A2", _MOST_SHEET_ROWS - 1
                sheet.append([cell(name) for name in names])
            if row:
                sheet.append([cell(value) for value in row])
            room -= 1
    with tempfile.TemporaryFile() as spool:
        book.save(spool)
        spool.seek(0)
        yield from iter(partial(spool.read, 2**20), b"")


def _text(value: Any) -> str:
    if isinstance(value, str):
        return one_line(value)
    if isinstance(value, int | float):
        return str(value).lower()
    return "" if value is None else one_line(json.dumps(value, ensure_ascii=False))


def _encoded(text: str) -> bytes:
    """Encode text as UTF-8, with "?" for the invalid characters that a file name may have."""
    return text.encode(errors="replace")
