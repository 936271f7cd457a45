"""Reads column files, which have one word a line and one column a predicate.

Blank lines part the sentences. Three layouts are told apart by their cells:

    PropBank release   document part index word tag parse lemma roleset ROLES…
    CoNLL-2012         document part index word tag parse lemma sense … entity ROLES… coreference
    CoNLL-2005         word [tag parse …] [sense] lemma ROLES…
                       word entity tag [chunk clause] parse [sense] lemma ROLES…
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...structures.frames import UNKNOWN_ROLESET, Frame
from ...structures.sentences import Sentence
from ...structures.trees import Bracket, Tree
from .lines import MAX_SENTENCE_CHARACTERS, MAX_SENTENCE_WORDS, numbered_lines
from .penn import Malformed, TreeBuilder, unescape
from .propositions import make_frame

MAX_ROLE_DEPTH = 10
UNKNOWN_SENSE = "XX"

_BLANK = "-"
_DOCUMENT_MARK = re.compile(r"#\s*(begin|end)\s+document", re.IGNORECASE)
_BRACKET_CELL = re.compile(r"((?:\([^()*]*)*)\*(\)*)")
_SENSE = re.compile(r"-|\d+|XX")
_WORD_NUMBER = re.compile(r"\d+([-.]\d+)?")
# OntoNotes files that have trees alone give this as the document's part.
_NO_ROLES_PART = "-1"

Column = Sequence[str]


class _Layout(NamedTuple):
    words: Column
    tags: Column | None
    parse: Column | None
    rolesets: Sequence[str | None]
    roles: Sequence[Column]
    has_roles: bool = True


class _BadRow(Exception):
    def __init__(self, row: int, problem: object) -> None:
        self.row, self.problem = row, str(problem)


def read_columns(path: str | Path) -> Iterator[Sentence]:
    """Yield each sentence with its frames and, if the file has trees, its tree."""
    return (sentence for _, sentence in numbered_columns(path))


def numbered_columns(path: str | Path) -> Iterator[tuple[int, Sentence]]:
    """Yield each sentence with the number of its first line."""
    for line_numbers, rows in _blocks(path):
        first = next((k for k, row in enumerate(rows) if not _is_comment(row, rows[-1])), len(rows))
        try:
            if rows[first:]:
                yield line_numbers[first], _sentence(rows[first:])
        except _BadRow as bad:
            raise InputError.at(path, line_numbers[first + bad.row], bad.problem) from None


def _is_comment(cells: list[str], last_row: list[str]) -> bool:
    """Tell a comment from the row of a word that starts with `#`."""
    ends_as_row = cells[-1] == _BLANK or _BRACKET_CELL.fullmatch(cells[-1])
    return cells[0].startswith(("#", "%%")) and not (len(cells) == len(last_row) and ends_as_row)


def _refuse_dependencies(rows: list[list[str]]) -> None:
    if len(rows[0]) < 6 or not all(_WORD_NUMBER.fullmatch(cells[0]) for cells in rows):
        return
    if rows[0][-1] == _BLANK or any(_BRACKET_CELL.fullmatch(cell) for cell in rows[0][3:]):
        return
    if len(rows[0]) <= 10:
        raise _BadRow(0, "this is CoNLL-U or CoNLL-X; --format conllu reads its words")
    raise _BadRow(
        0,
        "this is the dependency format of CoNLL-2008 or CoNLL-2009, whose roles mark head words; "
        "roles over spans are needed, as in CoNLL-2005 or CoNLL-2012",
    )


def _blocks(path: str | Path) -> Iterator[tuple[list[int], list[list[str]]]]:
    numbers: list[int] = []
    rows: list[list[str]] = []
    characters = 0
    for number, line in numbered_lines(path):
        cells = line.split()
        if cells and not _DOCUMENT_MARK.match(line):
            numbers.append(number)
            rows.append(cells)
            characters += len(line)
            if len(rows) > MAX_SENTENCE_WORDS or characters > MAX_SENTENCE_CHARACTERS:
                problem = (
                    f"the sentence is over the limit of {MAX_SENTENCE_WORDS:,} words or "
                    f"{MAX_SENTENCE_CHARACTERS:,} characters; put blank lines between sentences"
                )
                raise InputError.at(path, number, problem)
        elif rows:
            yield numbers, rows
            numbers, rows, characters = [], [], 0
    if rows:
        yield numbers, rows


def _sentence(rows: list[list[str]]) -> Sentence:
    _refuse_dependencies(rows)
    for row, cells in enumerate(rows):
        if len(cells) != len(rows[0]):
            problem = f"{len(cells)} columns, but the sentence's first line has {len(rows[0])}"
            raise _BadRow(row, problem)
    layout = _find_layout(list(zip(*rows, strict=True)))
    predicates = [(row, roleset) for row, roleset in enumerate(layout.rolesets) if roleset]
    if len(predicates) != len(layout.roles):
        problem = f"{len(predicates)} predicate(s), but {len(layout.roles)} role column(s)"
        raise _BadRow(0, f"the sentence has {problem}")
    frames = tuple(
        _frame(row, UNKNOWN_ROLESET if roleset == UNKNOWN_SENSE else roleset, column)
        for (row, roleset), column in zip(predicates, layout.roles, strict=True)
    )
    tree = _tree(layout.tags, layout.parse) if layout.tags and layout.parse else None
    return Sentence(tuple(map(unescape, layout.words)), tree, frames if layout.has_roles else None)


def _has_brackets(column: Column) -> bool:
    """Tell whether most cells are like `(NP*`, so that one damaged cell cannot hide the layout."""
    return 2 * sum("*" in cell for cell in column) >= len(column)


def _find_layout(columns: Sequence[Column]) -> _Layout:
    """Work out which of a sentence's columns hold its words, tree, rolesets and roles."""
    if len(columns) < 8 or not (columns[1][0].lstrip("-").isdigit() and columns[2][0].isdigit()):
        return _conll_2005(columns)
    words, tags, parse, lemmas, senses = columns[3:8]
    is_2012 = len(columns) >= 12 and not _has_brackets(columns[8])
    return _Layout(
        words,
        tags,
        None if set(parse) == {_BLANK} else parse,
        [
            None if sense == _BLANK else f"{lemma}.{sense}" if is_2012 else sense
            for lemma, sense in zip(lemmas, senses, strict=True)
        ],
        columns[11:-1] if is_2012 else columns[8:],
        has_roles=columns[1][0] != _NO_ROLES_PART or set(senses) != {_BLANK},
    )


def _conll_2005(columns: Sequence[Column]) -> _Layout:
    plain = [index for index in range(1, len(columns)) if not _has_brackets(columns[index])]
    if not plain:
        raise _BadRow(0, "expected a column of words, then one of predicates, then their roles")
    *before, lemmas = columns[1 : plain[-1] + 1]
    has_senses = before and all(map(_SENSE.fullmatch, before[-1]))
    senses = before[-1] if has_senses else [_BLANK] * len(lemmas)
    return _Layout(
        columns[0],
        *_tags_and_parse(before[:-1] if has_senses else before),
        [
            None if lemma == _BLANK else f"{lemma}.{UNKNOWN_SENSE if sense == _BLANK else sense}"
            for lemma, sense in zip(lemmas, senses, strict=True)
        ],
        columns[plain[-1] + 1 :],
    )


def _tags_and_parse(columns: Sequence[Column]) -> tuple[Column | None, Column | None]:
    shape = "".join("(" if _has_brackets(column) else "w" for column in columns)
    if shape in ("(w(", "(w((("):  # the specification's order, with entities first
        return columns[1], columns[-1]
    return (columns[0], columns[1]) if shape.startswith("w(") else (None, None)


def _split_cell(row: int, cell: str) -> tuple[list[str], int]:
    """Return the labels that a cell such as `(S(NP*)` opens, and how many brackets it closes."""
    match = _BRACKET_CELL.fullmatch(cell)
    if not match:
        raise _BadRow(row, f"expected a cell such as '(NP*', '*' or '*)', found {cell[:40]!r}")
    return match[1].split("(")[1:], len(match[2])


def _tree(tags: Column, parse: Column) -> Tree:
    builder = TreeBuilder()
    row = 0
    try:
        for row, (tag, cell) in enumerate(zip(tags, parse, strict=True)):
            labels, closed = _split_cell(row, cell)
            for label in labels:
                builder.open(label)
            builder.add_word(tag)
            for _ in range(closed):
                builder.close()
        return builder.finish()
    except Malformed as problem:
        raise _BadRow(row, problem) from None


def _frame(predicate: int, roleset: str, column: Column) -> Frame:
    spans: list[Bracket] = []
    open_spans: list[int] = []
    for row, cell in enumerate(column):
        if cell == "*":
            continue
        labels, closed = _split_cell(row, cell)
        if not all(labels):
            raise _BadRow(row, "a role has no label")
        if len(open_spans) + len(labels) > MAX_ROLE_DEPTH:
            raise _BadRow(row, f"roles nest deeper than the limit of {MAX_ROLE_DEPTH}")
        open_spans += range(len(spans), len(spans) + len(labels))
        spans += (Bracket(row, row, label) for label in labels)
        if closed > len(open_spans):
            raise _BadRow(row, "')' closes no role")
        for _ in range(closed):
            index = open_spans.pop()
            spans[index] = spans[index]._replace(end=row + 1)
    if open_spans:
        span = spans[open_spans[-1]]
        raise _BadRow(span.start, f"the role {span.label[:40]!r} is never closed")
    return make_frame(predicate, roleset, spans)
