"""These rules collect what an event says beyond a triple's three parts, such as its time."""

from collections.abc import Sequence

from ...structures.trees import Extent
from ..events.finding import Event
from ..phrases.syntax import Syntax
from .parts import Triple, phrase_at, shortened

_NAMES = {"ARGM-TMP": "time", "ARGM-LOC": "place", "ARGM-MNR": "manner", "ARGM-CAU": "cause"}
_NAMES |= {"ARGM-PRP": "purpose", "ARGM-PNC": "purpose"}
_LEFT_OUT = frozenset({"ARGM-MOD", "ARGM-NEG", "ARGM-DIS", "ARGM-LVB", "ARGM-ADV"})
_OPENERS = frozenset({"IN", "TO", "VBN", "VBG", "WDT", "WP", "JJ", "RB"})


def qualifiers_of(
    syntax: Syntax, events: Sequence[Event], triple: Triple
) -> dict[str, list[Extent]]:
    """Return the words of each qualifier. `other` has the arguments that the triple leaves out."""
    parts = (*triple.subject, *triple.relation, triple.object)
    used = [part for part in parts if not isinstance(part, str)]
    found: dict[str, list[Extent]] = {}
    if triple.events and (condition := events[triple.events[0]].stance.condition):
        found["condition"] = [condition]
        used.append(condition)
    for event in (events[index] for index in triple.events):
        for role in event.roles:
            name, (start, end) = _NAMES.get(role.label, "other"), role.pieces[-1]
            if role.label in _LEFT_OUT or (
                name == "other" and start < event.predication.word.start
            ):
                continue
            if start <= triple.object[0] < end:
                # What was cut off the object, unless it is an aside or the rest of a list.
                start, name = triple.object[1], "other"
                if start >= end or syntax.tags[start] not in _OPENERS:
                    continue
                _, end = shortened(syntax, phrase_at(syntax, role.pieces[-1]), is_whole=True)[0]
            if start < end and all(last <= start or end <= first for first, last in used):
                found.setdefault(name, []).append(syntax.trimmed(start, end))
                used.append((start, end))
    return found
