"""A frame's arguments as participants: `C-` pieces joined, and `R-` words resolved."""

from typing import NamedTuple

from ...structures.frames import Frame
from ...structures.trees import Extent
from ..phrases.syntax import Syntax
from .words import base_label

_RELATIVE_TAGS = frozenset({"WDT", "WP"})


class Role(NamedTuple):
    """`score` is that of the least certain piece."""

    label: str
    pieces: tuple[Extent, ...]
    score: float

    @property
    def start(self) -> int:
        return self.pieces[0][0]

    @property
    def is_core(self) -> bool:
        return not self.label.startswith("ARGM")


def roles_of(syntax: Syntax, frame: Frame) -> tuple[Role, ...]:
    """In text order. A modifier's label can occur twice."""
    roles: list[Role] = []
    plain = {argument.label for argument in frame.arguments}
    for start, end, label, score in frame.arguments:
        base = base_label(label)
        if label.startswith("R-") and base in plain:
            continue
        earlier = [k for k, role in enumerate(roles) if role.label == base]
        if label.startswith("C-") and earlier:
            roles[earlier[-1]] = _continued(roles[earlier[-1]], start, end, score)
            continue
        is_relative = label.startswith("R-") or syntax.tags[start] in _RELATIVE_TAGS
        extent = is_relative and end - start == 1 and antecedent(syntax, start)
        roles.append(Role(base, (extent or (start, end),), score))
    return tuple(sorted(roles, key=lambda role: role.start))


def antecedent(syntax: Syntax, pronoun: int) -> Extent | None:
    """The noun phrase that a relative pronoun stands for."""
    clause = next((n for n in syntax.leaves[pronoun].ancestors() if n.label == "SBAR"), None)
    while clause and clause.parent and clause.parent.label == "SBAR":
        clause = clause.parent
    if not (clause and clause.parent and clause.parent.label == "NP"):
        return None
    start = clause.parent.start
    return syntax.trimmed(start, clause.start) if start < clause.start else None


def _continued(role: Role, start: int, end: int, score: float) -> Role:
    *earlier, (last_start, last_end) = role.pieces
    last = [(last_start, end)] if last_end == start else [(last_start, last_end), (start, end)]
    return Role(role.label, (*earlier, *last), min(role.score, score))
