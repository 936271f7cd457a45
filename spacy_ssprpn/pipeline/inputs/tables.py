"""Reads one column of a CSV, TSV or Excel table as passages, which carry the other columns."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import accumulate, chain, islice, starmap
from typing import Any, BinaryIO, NamedTuple
from zipfile import BadZipFile

from ...annotations.readers.lines import MAX_LINE_CHARACTERS, Lines
from ...errors import InputError
from .passages import Passage, ends_sentence, say_once

# The separator, the header and the text column are chosen by this many rows at the top.
_SAMPLE_ROWS = 100
SEPARATORS = ",;\t|"
# Scripts often write tab-separated text without quoting it, as in: "Good" is too kind.
_BARE_QUOTATION = re.compile(r'(^|\t)"[^"\t]+" *[^"\t ]')


class _Row(NamedTuple):
    line: int
    cells: list[Any]  # up to the last that is filled

    @property
    def texts(self) -> list[str]:
        return [str(cell) for cell in self.cells if cell != ""]


class _NoTextColumn(InputError):
    """A table lacks the column that was asked for, or any column of text."""


class _Table:
    """Finds the header and text column in a table's first rows, and yields its rows as passages.

    Each passage also carries the fields of `place`, such as the name of a sheet.
    """

    def __init__(
        self, file: str, rows: Iterator[_Row], wanted: str | None, place: dict[str, str]
    ) -> None:
        sample = list(islice(rows, _SAMPLE_ROWS))
        at = _find_header(sample, wanted)
        if at is None:
            remedy = f"with {wanted!r}" if wanted else "or name the text's with --text-column"
            problem = f"found no row of column names; add one, {remedy}"
            raise _NoTextColumn.at(file, sample[0].line, problem)
        self._file, self._place, self._header, body = file, place, sample[at], sample[at + 1 :]
        self._rows = chain(body, rows)
        self._names = _column_names(self._header, body, taken=place)
        self._chosen = _choose_column(file, self._header, self._names, body, wanted)
        self.text_column = self._names[self._chosen]

    def __iter__(self) -> Iterator[Passage]:
        for line, cells in self._rows:
            if cells == self._header.cells:
                continue
            if any(cell != "" and k not in self._names for k, cell in enumerate(cells)):
                problem = "a cell has no column name above it; name it, or quote the whole text"
                raise InputError.at(self._file, line, problem)
            cells += [""] * (len(self._header.cells) - len(cells))
            meta = {name: cells[k] for k, name in self._names.items() if k != self._chosen}
            yield Passage(self._file, line, str(cells[self._chosen]), meta=meta | self._place)


def read_table(file: str, lines: Lines, text_column: str | None = None) -> Iterator[Passage]:
    """Read a table of separated values, with the separator that fits its first rows best."""
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    lines = iter(lines)
    head = list(islice(lines, 10 * _SAMPLE_ROWS))
    dialects: dict[str, dict[str, Any]] = {each: {"delimiter": each} for each in SEPARATORS}
    if any(_BARE_QUOTATION.search(line) for _, line in head):
        dialects["\t"]["quoting"] = csv.QUOTE_NONE
    dialect = max(dialects.values(), key=lambda each: _fit(head, each, text_column))
    rows = _split(file, chain(head, lines), dialect)
    if first := next(rows, None):
        yield from _Table(file, chain([first], rows), text_column, {})


def read_workbook(file: str, stream: BinaryIO, text_column: str | None) -> Iterator[Passage]:
    """Read each visible sheet that has the text column. With several, rows carry their sheet."""
    from .workbooks import Workbook  # which takes a while to import

    def rows(title: str) -> Iterator[_Row]:
        return filter(None, starmap(_row, book.rows(title)))

    tables, problems = [], {}
    try:
        with closing(book := Workbook(stream)):
            titles = [title for title in book.sheets if any(rows(title))]
            for title in titles:
                place = {"sheet": title} if len(titles) > 1 else {}
                try:
                    tables.append(_Table(file, rows(title), text_column, place))
                except _NoTextColumn as error:
                    problems[title] = error
            for title, problem in problems.items():
                if not tables:
                    raise problem
                say_once(f"The sheet {title!r} is left out. {problem}")
            # A sheet of notes looks like a column of text too.
            if len(names := {_key(each.text_column): each.text_column for each in tables}) > 1:
                listed = " or ".join(map(repr, names.values()))
                raise InputError(f"{file}: its sheets differ; choose {listed} with --text-column")
            yield from chain.from_iterable(tables)
    except (BadZipFile, LookupError, SyntaxError, OSError) as error:
        raise InputError(f"{file}: not an .xlsx file ({error}); save it as one again") from error


def _split(file: str, lines: Lines, dialect: dict[str, Any]) -> Iterator[_Row]:
    """Yield the rows that are not empty, split as this dialect of the `csv` module says."""
    texts = (f"{line}\n" for _, line in lines)
    reader, first = csv.reader(texts, strict=True, skipinitialspace=True, **dialect), 1
    try:
        for cells in reader:
            if row := _row(first, cells):
                yield row
            first = reader.line_num + 1
    except csv.Error as error:
        problem = (
            f"cannot read this row ({error}); close its quotation marks, and double inner ones"
        )
        raise InputError.at(file, first, problem) from None


def _row(line: int, cells: list[Any]) -> _Row | None:
    """Return a row with its cells trimmed and no blank ones at the end, or None if empty."""
    cells = [cell.strip() if isinstance(cell, str) else cell for cell in cells]
    while cells and cells[-1] == "":
        cells.pop()
    return _Row(line, cells) if cells else None


def _fit(lines: Lines, dialect: dict[str, Any], text_column: str | None) -> tuple[int, ...]:
    """Score a CSV dialect by whether it finds a header, and by the rows that then fit under it."""
    sample: list[_Row] = []
    with suppress(InputError):
        sample.extend(islice(_split("", lines, dialect), _SAMPLE_ROWS))
    at = _find_header(sample, text_column)
    if at is None:
        return ()
    names, rows = sample[at].cells, sample[at + 1 :]
    if len(names) == 1 and any(separator in names[0] for separator in SEPARATORS):
        return ()
    fitting = sum(min(2, len(names)) <= len(row.cells) <= len(names) for row in rows)
    return _has_name(sample[at], text_column), len(names) > 1, fitting


def _find_header(sample: Sequence[_Row], text_column: str | None) -> int | None:
    """Return which of these first rows has the column names, below any title, or None."""
    named = [at for at, row in enumerate(sample) if _has_name(row, text_column)]
    # A cell can happen to equal a wrong name, as a row's number does in `--text-column 2`.
    widest = list(accumulate((len(row.texts) for row in sample), max, initial=0))
    named = [at for at in named if len(sample[at].texts) > widest[at] or not _is_data(sample[at])]
    if named:
        return next((at for at in named if len(sample[at].texts) > 1), named[0])
    if sample and _has_name(sample[0], "text"):
        return 0
    # A title is narrower than most rows. So is the header of rows with unquoted separators.
    width = Counter(len(row.cells) for row in sample).most_common(1)[0][0] if sample else 0
    wide = [at for at, row in enumerate(sample) if len(row.cells) >= width and row.texts[1:]]
    for at in range(wide[0] if wide else 0, -1, -1) if sample else ():
        if not _is_data(sample[at]) and (len(sample[at].texts) > 1 or not wide):
            return at
    return None


def _column_names(header: _Row, body: Sequence[_Row], taken: Iterable[str]) -> dict[int, str]:
    """Return a distinct name for each column that has a name or any values, by its place."""
    names: dict[int, str] = {}
    for k, cell in enumerate(header.cells):
        name = " ".join(str(cell).split())
        if name or any(row.cells[k : k + 1] not in ([], [""]) for row in body):
            is_free = name and name not in (*names.values(), *taken)
            names[k] = name if is_free else f"{name or 'column'} {k + 1}"
    return names


def _choose_column(
    file: str, header: _Row, names: dict[int, str], body: Sequence[_Row], wanted: str | None
) -> int:
    """Return the place of the `wanted` column, or else of the only one that holds sentences."""

    def holds_text(k: int) -> bool:
        cells = [str(cell) for row in body for cell in row.cells[k : k + 1] if cell != ""]
        return 3 * sum(ends_sentence(c) or len(c.split()) > 3 for c in cells) >= len(cells) > 0

    if wanted is not None:
        found = [k for k in names if names[k] == wanted]
        found = found or [k for k in names if _key(names[k]) == _key(wanted)]
    else:
        found = [k for k in names if holds_text(k)]
        found = found or [k for k in names if len(names) == 1 or _key(names[k]) == "text"]
    if len(found) == 1:
        return found[0]
    listed = ", ".join(map(repr, names.values()))
    if wanted is None:
        problem = f"name the column of text with --text-column; the columns are {listed}"
    else:
        problem = f"there is no column {wanted!r}; the columns are {listed}"
    raise (InputError if found else _NoTextColumn).at(file, header.line, problem)


def _is_data(row: _Row) -> bool:
    """Tell whether a row cannot be the header, as it starts with a number or holds a statement."""
    return not re.search(r"[^\W\d]", row.texts[0]) or any(map(_is_statement, row.texts))


def _is_statement(cell: str) -> bool:
    """Tell whether a cell ends a sentence, and is not a question or an abbreviation."""
    is_abbreviation = re.fullmatch(r"(\S+ )?([A-Z]\w{0,2}|no)\.", cell)
    return ends_sentence(cell) and not (cell.endswith("?") or is_abbreviation)


def _has_name(row: _Row, name: str | None) -> bool:
    return name is not None and _key(name) in map(_key, row.texts)


def _key(name: str) -> str:
    return " ".join(name.casefold().split())
