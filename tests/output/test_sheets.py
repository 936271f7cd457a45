import csv
import io

import pytest
from openpyxl import load_workbook

from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.output import sheets
from spacy_ssprpn.output.sheets import table_writer

RISKY = ["=1+1", "+x", "-x", "@x", "'x", "007", "3-4", "1e5", "1.10", "50%", "May 5", "5 June 2020"]
RISKY += ["$5", "1,000", "(5)", "3:30 pm", "TRUE", "#N/A", "1234567890123456"]
SAFE = ['say "a, b"', "1990", "0", "May", "5 cats", "in May 2020", "a.m."]


def write(kind, rows, carried=()):
    header = [f"c{k}" for k in range(len(rows[0]) - len(carried))] if rows else ["c0"]
    return b"".join(table_writer(kind, header, carried).write(rows))


@pytest.mark.parametrize("kind, delimiter", [("csv", ","), ("tsv", "\t")])
def test_cells_stay_text(kind, delimiter):
    text = write(kind, [[*RISKY, *SAFE, " \t=x", "a\nb", 3, "x;=1+1"]]).decode()
    _, row = csv.reader(io.StringIO(text), delimiter=delimiter)
    assert row == [*(f"'{cell}" for cell in RISKY), *SAFE, "'=x", "a b", "3", "x;=1+1"]
    assert text.endswith('"x;=1+1"\n')


def test_carried_cells_stay_as_they_came_unless_they_would_run():
    text = write("csv", [["x", "007", "-3.5", "-A1", "=1"]], ["C0", "a", "b", "=c"]).decode()
    assert text == "c0,input_C0,a,b,'=c\nx,007,-3.5,'-A1,'=1\n"


def test_a_workbook_holds_text_as_text():
    book = load_workbook(io.BytesIO(write("xlsx", [[*RISKY, "a\x07b", 3, True, 2**60]])))
    cells = book.active[2]
    assert [cell.value for cell in cells] == [*RISKY, "a\ufffdb", 3, True, str(2**60)]
    assert {cell.data_type for cell in cells[: len(RISKY)]} == {"s"}


def test_excels_limits_lose_nothing(monkeypatch):
    monkeypatch.setattr(sheets, "_MOST_SHEET_ROWS", 3)
    for rows, expected in ([], [["c0"]]), ([[1], [2], [3]], [["c0", 1, 2], ["c0", 3]]):
        book = load_workbook(io.BytesIO(write("xlsx", rows)))
        assert [[row[0] for row in sheet.values] for sheet in book] == expected
    with pytest.raises(SettingError, match="too long"):
        write("xlsx", [["a" * 40_000]])
