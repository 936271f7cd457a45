"""Lays known sentences out on a page, as lists, dialogue, tables and more.

A passage is a list of sentences, each with the white space after it, so that their joined
text has known boundaries.
"""

import re
from collections.abc import Callable

from ..corpora.running_text import spoken_form
from . import inner_stops
from .material import Material, capitalised, uncapitalised, unstopped
from .word_lists import SMALL_WORDS

Passage = list[str]

_STOPPED = re.compile(r"""[.?!…]["'”’)\]]*$""")
_FULL_WIDTH = {". ": "。", "? ": "？", "! ": "！", ", ": "，", "; ": "；", " (": "（", ") ": "）"}
_BULLETS = ("-", "-", "-", "*", "*", "•", "•", "+", "–", "—", ">", "- [ ]", "- [x]", "o", "✅")
_FILLERS = ("so", "um", "uh", "okay", "well", "yeah", "and then", "okay so", "you know", "anyway")
_HEADINGS = ["{}"] * 7 + ["# {}", "## {}", "### {}", "**{}**", "{}:", "== {} ==", "2. {}", "3.1 {}"]
_HEADINGS += ["Chapter 4: {}", "{}\n-----", "{}\n====="]
_NAME_CASES: list[Callable[[str], str]] = [str, str, str.lower, str.lower, str.upper]
_CELL_CASES: list[Callable[[str], str]] = [str, capitalised]
_INNER_STOPS = {
    inner_stops.abbreviated: 11,
    inner_stops.dialogue: 5,
    inner_stops.inline_list: 4,
    inner_stops.aside: 3,
    inner_stops.cited: 3.5,
    inner_stops.ending_in_label: 2,
    inner_stops.numbered_sentences: 1,
    inner_stops.bracketed_sentence: 0.5,
}


def prose(m: Material) -> Passage:
    """Join sentences into a passage. One without a stop, like a heading, usually gets a line."""
    space = m.one_of([" "] * 6 + ["  "])
    return [
        text + (space if _STOPPED.search(text) or m.chance(0.2) else "\n")
        for text in m.running(m.between(2, 7))
    ]


def hard_stops(m: Material) -> Passage:
    (make,) = m.random.choices(list(_INNER_STOPS), list(_INNER_STOPS.values()))
    before, after = ([m.sentence()] if m.chance(0.25) else [] for _ in range(2))
    return [f"{text} " for text in (*before, *make(m), *after)]


def wrapped(m: Material) -> Passage:
    passage = (
        hard_stops(m) if m.chance(0.2) else [f"{m.sentence()} " for _ in range(m.between(1, 4))]
    )
    if m.chance(0.08):
        passage = speech(m) if m.chance(0.5) else [*passage[:-1], unstopped(passage[-1])]
    return _wrap(m, passage)


def _wrap(m: Material, passage: Passage, indent: str | None = None) -> Passage:
    width = m.between(
        *m.random.choice([(18, 45), (18, 45), (45, 85), (60, 80), (70, 120), (1, 30)])
    )
    # Proportional type and wrapping by hand leave a ragged edge.
    ragged = m.random.choice([0, 0, 0.1, 0.3])
    indent = m.one_of([""] * 8 + ["  "]) if indent is None else indent
    pieces: list[list[str]] = []
    column, limit, last = 0, float(width), [""]
    for text in passage:
        pieces.append([])
        for word in text.split():
            if column and column + len(word) > limit:
                last[-1], column, limit = f"\n{indent}", 0, width * (1 - ragged * m.random.random())
            last = pieces[-1]
            last += [word, " "]
            column += len(word) + 1
    return ["".join(piece) for piece in pieces]


def _ended(passage: Passage) -> Passage:
    return [*passage[:-1], passage[-1].rstrip() + "\n"]


def listed(m: Material) -> Passage:
    count = m.between(2, 6)
    section = m.between(1, 12)
    form = m.one_of(
        [f"{section}.{{}}.", f"{section}.{{}}", f"{section}.2.{{}}.", "Step {}:", "[{}]"]
    )
    labels = m.random.choice(
        [inner_stops.numerals(m)] * 4
        + [[m.one_of(_BULLETS)] * count] * 3
        + [[""] * count] * 3
        + [[form.format(k + 1) for k in range(count)]]
    )
    kind = m.one_of(["thing", "command", "short"] * 2 + ["clause", "deed", "name", "noun"])
    style = capitalised if m.chance(0.65) or kind == "name" else uncapitalised
    stop = "." if m.chance(0.1 if kind in ("thing", "name", "noun") else 0.35) else ""
    if labels[0] and m.chance(0.12):
        stop = m.one_of([";", ";", ",", "; and", "; or"])
    indent, gap = m.one_of(["", "", "", "  "]), m.one_of([" "] * 8 + ["  ", "\t"])
    passage = []
    if m.chance(0.4):
        passage.append(
            capitalised(unstopped(m.draw("short", "thing", "command")))
            + m.one_of([":\n", ":\n", "\n"])
        )
    for label in labels[:count]:
        item = [f"{indent}{label}{gap if label else ''}{style(unstopped(m.draw(kind)))}{stop} "]
        if stop == "." and m.chance(0.15):
            item.append(m.sentence())
        passage += _ended(
            _wrap(m, item, m.one_of(["", "   "])) if label and m.chance(0.1) else item
        )
    return passage + ([m.sentence()] if m.chance(0.2) else [])


def _title_case(m: Material, text: str) -> str:
    small = SMALL_WORDS if m.chance(0.6) else ()
    return capitalised(" ".join(w if w in small else capitalised(w) for w in text.split()))


def headed(m: Material) -> Passage:
    form = m.one_of(_HEADINGS)
    passage = []
    for _ in range(m.random.choice([1, 1, 2])):
        title = capitalised(m.draw("thing", "thing", "thing", "name", "command", "clause"))
        title = m.one_of(
            [
                title,
                title,
                _title_case(m, title),
                _title_case(m, title),
                title.upper(),
                m.draw("noun").title(),
            ]
        )
        body = [f"{m.sentence()} " for _ in range(m.between(1, 2))]
        passage += [form.format(title) + "\n", *_ended(_wrap(m, body) if m.chance(0.3) else body)]
    return passage


def chat(m: Material) -> Passage:
    form = m.one_of(
        ["{0}: "] * 6 + ["<{0}> ", "[{1}] {0}: ", "{1} {0}: ", "{0} ({1}): ", "@{0} ", "", "", ""]
    )
    case = m.random.choice(_NAME_CASES)
    names = [case(m.draw("name")) for _ in range(m.between(2, 3))] if m.chance(0.9) else ["Q", "A"]
    casual = m.chance(0.6)
    passage = []
    for turn in range(m.between(2, 5)):
        text = m.draw("short", "short", "clause", "clause", "question", "exclamation", "command")
        if m.chance(0.12):
            text = m.one_of(
                ["ok", "lol", "yes", "no", "thanks", "sure", "hi", "hey", "yeah", "nice"]
            )
        text = unstopped(text).lower() if casual else capitalised(text)
        time = f"{m.between(1, 23)}:{m.between(10, 59)}"
        passage.append(form.format(names[turn % len(names)], time) + text + "\n")
    return passage


def table(m: Material) -> Passage:
    """Make a table in which each row is a sentence."""
    kinds = [m.one_of(["thing", "name", "number", "number"]) for _ in range(m.between(2, 4))]
    rule = m.one_of([" | ", " | ", " | ", "\t", "\t", "    ", ",", ", ", ": "])
    kinds = kinds[:2] if rule == ": " else kinds
    edge = "| {} |" if rule == " | " and m.chance(0.7) else "{}"
    style = m.random.choice(_CELL_CASES)

    def cell(kind: str) -> str:
        if kind != "number":
            return style(m.draw(kind))
        return m.one_of(["{}", "{}", "{}.50", "${}", "{}%", "{} kg"]).format(m.between(1, 300))

    rows = [[style(m.draw("noun")) for _ in kinds]]
    if edge != "{}" and m.chance(0.6):
        rows.append(["---"] * len(kinds))
    rows += [list(map(cell, kinds)) for _ in range(m.between(1, 4))]
    return [edge.format(rule.join(row)) + "\n" for row in rows]


def speech(m: Material) -> Passage:
    count = m.between(3, 10)
    texts = m.running(count) if m.chance(0.5) else [m.sentence() for _ in range(count)]
    case = m.random.choice([str.lower] * 6 + [uncapitalised] * 4 + [str])
    spoken = [spoken_form(text) for text in texts]
    return [
        (f"{m.one_of(_FILLERS)} " if m.chance(0.06) else "") + f"{case(text)} "
        for text in spoken
        if text
    ]


def alone(m: Material) -> Passage:
    """Present one sentence as a headline, a query or a message."""
    text = unstopped(m.sentence())
    return [
        m.one_of([text, text.lower(), _title_case(m, text), _title_case(m, text), text.upper()])
    ]


def recased(m: Material) -> Passage:
    case = m.random.choice([str.lower, str.lower, str.lower, str.upper])
    return [case(text) for text in (prose(m) if m.chance(0.8) else hard_stops(m))]


def respaced(m: Material) -> Passage:
    """Give a passage full-width marks, unusual spaces, or the spacing of tokenised text."""
    passage = [f"{m.sentence()} " for _ in range(m.between(2, 3))]
    if m.chance(0.35):
        for plain, wide in _FULL_WIDTH.items():
            passage = [text.replace(plain, wide + " " * m.chance(0.3)) for text in passage]
        return passage
    if m.chance(0.3):
        space = m.one_of(["  ", "\t", "\n"])
        return [text.replace(" ", space) for text in passage]
    passage = hard_stops(m) if m.chance(0.5) else prose(m)
    return [
        re.sub(r"""\s*([,;?!"()]|\.(?=["')]*\s*$)|n't|'s\b)""", r" \1 ", t)
        .replace("  ", " ")
        .lstrip()
        for t in passage
    ]


# How often each layout is drawn.
LAYOUTS: dict[Callable[[Material], Passage], float] = {
    prose: 12,
    hard_stops: 34,
    wrapped: 13,
    listed: 10,
    headed: 5,
    chat: 4,
    table: 2,
    speech: 10,
    alone: 9,
    recased: 2,
    respaced: 3,
}


def lay_out(m: Material) -> Passage:
    (layout,) = m.random.choices(list(LAYOUTS), list(LAYOUTS.values()))
    return layout(m)
