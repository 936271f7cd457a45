"""Lists PropBank's roles, and makes a frame from a proposition's labelled spans."""

import re
from collections.abc import Iterable
from itertools import groupby

from ...structures.frames import PARTICLE, Argument, Frame
from ...structures.trees import Bracket, pre_order

_MODIFIERS = """
    ADJ ADV CAU COM CXN DIR DIS DSP EXT GOL LOC LVB MNR MOD NEG PNC PRD PRP PRR PRX REC TMP
"""
ROLES = (
    *(f"ARG{end}" for end in [*"0123456A", "1-DSP"]),
    *(f"ARGM-{end}" for end in _MODIFIERS.split()),
)

_SHORT_LABEL = re.compile(r"^([RC]-)?A(?=[0-9AM](-|$))")


def long_label(label: str) -> str:
    """Spell out CoNLL-2005's labels: `A0` becomes `ARG0`, and `R-AM-TMP` becomes `R-ARGM-TMP`."""
    return _SHORT_LABEL.sub(r"\1ARG", label.upper())


def make_frame(predicate: int, roleset: str, spans: Iterable[Bracket]) -> Frame:
    """Return the frame of these spans. The other words of `V` and `C-V` become its particles.

    Frames are flat, so of nested arguments the outer one stays, and an argument that holds the
    predicate is cut around it into `X` and `C-X`.
    """
    verb_words = {predicate}
    outermost: list[Bracket] = []
    for start, end, label in pre_order(spans):
        label = long_label(label)
        if label in ("V", PARTICLE):
            verb_words.update(range(start, end))
        elif not outermost or outermost[-1].end <= start:
            outermost.append(Bracket(start, end, label))
    arguments = []
    for start, end, label in outermost:
        for is_verb, run in groupby(range(start, end), verb_words.__contains__):
            if not is_verb:
                words = list(run)
                arguments.append(Argument(words[0], words[-1] + 1, label))
                label = "C-" + label.removeprefix("C-")
    return Frame(predicate, roleset, tuple(arguments), tuple(sorted(verb_words - {predicate})))
