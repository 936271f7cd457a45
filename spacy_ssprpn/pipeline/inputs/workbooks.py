"""Streams the rows of an Excel workbook in bounded memory.

Even in its read-only mode, openpyxl keeps all of a workbook's text and a trace of every row. So
only its parts are used here, and the text waits in a temporary database.
"""

import io
import sqlite3
import warnings
from collections.abc import Iterator
from datetime import date, time, timedelta
from typing import IO, Any
from xml.etree.ElementTree import Element, iterparse

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

_NAMES = {"": SHEET_MAIN_NS}


class Workbook:
    """Reads an .xlsx file. `sheets` maps each visible sheet's title to its place in the file."""

    def __init__(self, stream: IO[bytes]) -> None:
        # openpyxl warns of styles and extensions that it would lose if it saved the file.
        warnings.filterwarnings("ignore", module="openpyxl")
        stream = stream if stream.seekable() else io.BytesIO(stream.read())
        self._file: Any = ExcelReader(stream, keep_links=False)
        self._file.read_manifest()
        self._file.read_workbook()
        apply_stylesheet(self._file.archive, self._file.wb)
        found = self._file.parser.find_sheets()
        self.sheets = {each.name: link.target for each, link in found if each.state == "visible"}
        self._texts = sqlite3.connect("")
        self._texts.execute("CREATE TABLE texts (text)")
        if shared := self._file.package.find(SHARED_STRINGS):
            texts = map(_text, self._elements(shared.PartName[1:], "si"))
            self._texts.executemany("INSERT INTO texts VALUES (?)", zip(texts, strict=True))

    def __getitem__(self, index: int) -> str:
        """Return the shared text that cells refer to by this number."""
        found = self._texts.execute("SELECT text FROM texts WHERE rowid = ?", [index + 1])
        return found.fetchall()[0][0]

    def rows(self, title: str) -> Iterator[tuple[int, list[Any]]]:
        """Yield the number and cells of each row of a sheet. Dates are text, and blanks are ""."""
        book = self._file.wb
        dates = book.epoch, book._date_formats, book._timedelta_formats
        parser: Any = WorkSheetParser(None, self, True, *dates)  # type: ignore[arg-type]
        for element in self._elements(self.sheets[title], "row"):
            number, cells = parser.parse_row(element)
            parser.row_dimensions.clear()
            values = {c["column"]: _plain(c["value"]) for c in cells if c["value"] is not None}
            yield number, [values.get(k, "") for k in range(1, max(values, default=0) + 1)]

    def close(self) -> None:
        self._texts.close()

    def _elements(self, part: str, tag: str) -> Iterator[Element]:
        """Yield each element of one XML file that has this tag, and then forget it."""
        parents: list[Element] = []
        with self._file.archive.open(part) as xml:
            for event, element in iterparse(xml, ("start", "end")):
                if event == "start":
                    parents.append(element)
                elif parents.pop().tag == f"{{{SHEET_MAIN_NS}}}{tag}":
                    yield element
                    parents[-1].remove(element)


def _text(item: Element) -> str:
    """Return a shared text, which is whole or in runs of different styles."""
    runs = [*item.findall("t", _NAMES), *item.findall("r/t", _NAMES)]
    return "".join(run.text or "" for run in runs)


def _plain(value: Any) -> Any:
    if isinstance(value, date | time | timedelta):
        return str(value).removesuffix(" 00:00:00")
    return unescape(value).replace("\r\n", "\n") if isinstance(value, str) else value
