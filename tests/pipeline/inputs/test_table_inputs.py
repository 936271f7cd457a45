import tracemalloc
import zipfile
from datetime import datetime

import pytest
from openpyxl import Workbook
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from spacy_ssprpn.errors import InputError
from spacy_ssprpn.pipeline.inputs.sources import Inputs

CLEAN = 'id,author,body\n1,Ann Lee,"Good, but slow."\n2,Bob,"It said ""no""; we left."\n'
ROWS = [
    ("Good, but slow.", {"id": "1", "author": "Ann Lee"}),
    ('It said "no"; we left.', {"id": "2", "author": "Bob"}),
]


def read(path, column=None):
    return [(each.text, each.meta) for each in Inputs([path], None, column)]


@pytest.mark.parametrize("column", [None, "BODY"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        'id;author;body\n1;Ann Lee;Good, but slow.\n2;Bob;"It said ""no""; we left."',
        'id\tauthor\tbody\n1\tAnn Lee\tGood, but slow.\n2\tBob\tIt said "no"; we left.',
        "sep=,\n" + CLEAN,
        "Body\nExported by Ann, in May\n\n" + CLEAN,
        "Our reviews.,,\n,,\n" + CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("\n", ",,\n"),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        CLEAN.replace("\n2", "\nid,author,body\n2"),
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_rows(write, content, column):
    assert read(write(content, "in.csv"), column) == ROWS


@pytest.mark.parametrize(
    "content, texts",
    [
        ("text\nGood, but slow.\nBad, sadly.\n", ["Good, but slow.", "Bad, sadly."]),
        ('review\n\n"Good, but slow."\nBad\n', ["Good, but slow.", "Bad"]),
        ('id\ttext\n1\t"Good" is too kind.\n', ['"Good" is too kind.']),
        ("No.,What did you like?\n1,I liked it.\n", ["I liked it."]),
        ('id\ttext\tstars\n1\t"Good,\nbut slow."\t3\n', ["Good,\nbut slow."]),
        ("id,text\n", []),
        ("", []),
    ],
)
def test_the_only_column_of_text_is_found(write, content, texts):
    assert [text for text, _ in read(write(content, "in.csv"))] == texts


@pytest.mark.parametrize(
    "content, column, cause",
    [
        (
            "title,body\nIt is good.,It is very good.\n",
            None,
            ":1: .*--text-column.*'title', 'body'",
        ),
        (CLEAN, "bdy", ":1: there is no column 'bdy'; the columns are 'id', 'author', 'body'"),
        (CLEAN, "1", ":1: there is no column '1'"),
        (CLEAN, "bob", ":1: there is no column 'bob'"),
        ("1,Great\n2,It broke.\n", None, ":1: found no row of column names"),
        ("We liked it.\nIt broke.\n", None, ":1: found no row of column names"),
        ("id,body\n1,Good, but slow.\n2,It was fine.\n", None, ":2: a cell has no column name"),
        ("id,body\n1,Good, but slow.\n", "body", ":2: a cell has no column name"),
        (CLEAN.encode() + b"3,Zo\xeb,Fine.\n", "body", ":4: not UTF-8"),
        (CLEAN + '3,Cy,"Never closed\n4,Di,Fine.\n', None, ":4: .*quotation marks"),
    ],
)
def test_an_unclear_table_is_refused_with_its_line(write, content, column, cause):
    with pytest.raises(InputError, match=f"in.csv{cause}"):
        read(write(content, "in.csv"), column)


def test_every_sheet_with_text_is_read(tmp_path, capsys):
    book = Workbook()
    sheets = {
        "May": [
            ["Reviews"],
            [],
            ["day", "body"],
            [datetime(2024, 5, 1), "Good,_x000D_\nbut slow."],
        ],
        "June": [["stars", "body"], [5, "It broke."]],
        "Totals": [["month", "count"], ["May", 1]],
    }
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path := tmp_path / "in.xlsx")
    assert Inputs([path]).preview.columns == ("day", "sheet", "stars")
    assert [(each.line, each.text, each.meta) for each in Inputs([path])] == [
        (4, "Good,\nbut slow.", {"day": "2024-05-01", "sheet": "May"}),
        (2, "It broke.", {"stars": 5, "sheet": "June"}),
    ]
    assert capsys.readouterr().err.count("'Totals' is left out") == 1

    cover = book.create_sheet("Cover", 0)
    for text in ("About", "We exported these in May."):
        cover.append([text])
    book.save(path)
    with pytest.raises(InputError, match="choose 'About' or 'body' with --text-column"):
        read(path)
    assert [text for text, _ in read(path, "body")] == ["Good,\nbut slow.", "It broke."]


def test_a_false_workbook_is_named(write):
    with pytest.raises(InputError, match="in.xlsx: not an .xlsx file"):
        read(write(CLEAN, "in.xlsx"))


def test_rows_are_not_kept_in_memory(write):
    path = write("id,body\n" + f"1,{'Dogs bark. ' * 100}\n" * 9000, "in.csv")
    tracemalloc.start()
    count = sum(1 for _ in Inputs([path]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 9000 and peak < path.stat().st_size / 4


def test_a_workbooks_text_is_not_kept_in_memory(tmp_path):
    """Excel shares all text in one list, and LibreOffice gives every row a height."""
    Workbook().save(tmp_path / "empty.xlsx")
    with zipfile.ZipFile(tmp_path / "empty.xlsx") as empty:
        parts = {name: empty.read(name).decode() for name in empty.namelist()}
    texts = [f"{'Dogs bark. ' * 300}{k}." for k in range(2000)]
    items = "".join(f"<si><r><t>{text[:3]}</t></r><r><t>{text[3:]}</t></r></si>" for text in texts)
    rows = "".join(f'<row ht="12"><c t="s"><v>{k}</v></c></row>' for k in range(len(texts) + 1))
    space = f'xmlns="{SHEET_MAIN_NS}"'
    parts["xl/worksheets/sheet1.xml"] = (
        f"<worksheet {space}><sheetData>{rows}</sheetData></worksheet>"
    )
    parts["xl/sharedStrings.xml"] = f"<sst {space}><si><t>text</t></si>{items}</sst>"
    listed = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/></Types>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", listed)
    with zipfile.ZipFile(path := tmp_path / "in.xlsx", "w") as book:
        for name, content in parts.items():
            book.writestr(name, content)
    tracemalloc.start()
    same = sum(each.text == text for each, text in zip(Inputs([path]), texts, strict=True))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert same == len(texts) and peak < path.stat().st_size / 4
