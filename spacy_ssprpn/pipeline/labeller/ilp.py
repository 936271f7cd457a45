"""Chooses a frame's roles with an integer linear program (Punyakanok, Roth and Yih 2008).

It maximises the sum of P(role | span) - P(null | span) over the chosen (span, role) pairs, so that

1. no argument overlaps the predicate or another argument;
2. no core role appears twice;
3. R-X has an X somewhere, and C-X has an X before it;
4. core roles come from those that the predicate allows.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from ...structures.frames import PARTICLE, Argument, Frame, ScoredFrame
from .solver import Program, solve

CORE_ROLES = frozenset({"ARG0", "ARG1", "ARG2", "ARG3", "ARG4", "ARG5", "ARG6", "ARGA"})
MAX_SEARCH_STEPS = 20_000
_GAIN_SCALE = 10_000  # CP-SAT wants integers


class _Option(NamedTuple):
    start: int
    end: int
    label: str
    probability: float
    gain: int


def decode_frame(
    scored: ScoredFrame, allowed_core: Collection[str] | None = None, bar: float | None = None
) -> Frame:
    """Return the best valid frame. CP-SAT runs only where two quicker exact methods fail.

    `bar`, a threshold under 0.5, replaces P(null | span). Half the F1 maximises the expected F1.
    """
    banned = CORE_ROLES.difference(allowed_core) if allowed_core is not None else ()
    chosen = _free_choice(scored, banned, bar)
    if not _is_valid(chosen):
        options = _list_options(scored, banned, bar)
        found = _search(options)
        chosen = [Argument(*each[:4]) for each in (_solve(options) if found is None else found)]
    arguments = [each for each in chosen if each.label != PARTICLE]
    particles = [k for each in chosen if each.label == PARTICLE for k in range(*each[:2])]
    return Frame(
        scored.predicate, scored.roleset, tuple(arguments), tuple(particles), scored.factuality
    )


def _free_choice(scored: ScoredFrame, banned: Collection[str], bar: float | None) -> list[Argument]:
    """Give each span its best role if that beats null, without regard to the constraints."""
    chosen = []
    for (start, end), roles in scored.spans.items():
        null = bar or 1.0 - sum(roles.values())
        if null < 0.5 and not start <= scored.predicate < end:
            best = (0, "")
            for label, probability in roles.items():
                if probability > null and label not in banned:
                    best = max(best, (round((probability - null) * _GAIN_SCALE), label))
            if best[0]:
                chosen.append(Argument(start, end, best[1], roles[best[1]]))
    return sorted(chosen)


def _gain(option: _Option) -> int:
    return option.gain


def _base_role(label: str) -> str | None:
    """Return the role that an R- or C- label depends on."""
    return label[2:] if label[:2] in ("R-", "C-") and label != PARTICLE else None


def _list_options(scored: ScoredFrame, banned: Collection[str], bar: float | None) -> list[_Option]:
    options = [
        _Option(start, end, label, probability, round((probability - null) * _GAIN_SCALE))
        for (start, end), roles in scored.spans.items()
        if not start <= scored.predicate < end
        for null in [bar or 1.0 - sum(roles.values())]
        for label, probability in roles.items()
        if label not in banned
    ]
    # A role that loses to null is worth choosing only to license an R- or C- that wins.
    needed = {_base_role(option.label) for option in options if option.gain > 0}
    return sorted(option for option in options if option.gain > 0 or option.label in needed)


def _licenses(option: _Option, dependent: _Option) -> bool:
    return option.label == _base_role(dependent.label) and (
        dependent.label.startswith("R-") or option.start < dependent.start
    )


def _is_valid(chosen: Sequence[Argument]) -> bool:
    """Tell whether arguments, which come in sentence order, keep the constraints."""
    held, owed, free_from = set(), set(), 0
    for start, end, label, _ in chosen:
        if start < free_from or (label in held and label in CORE_ROLES):
            return False
        if base := _base_role(label):
            if label.startswith("C-") and base not in held:
                return False
            owed.add(base)
        held.add(label)
        free_from = end
    return owed <= held


class _Best(NamedTuple):
    gain: int
    chosen: tuple[_Option, ...]
    tied: bool = False


# The labels that a choice holds, and those that it still owes to an R- label.
_State = tuple[frozenset[str], frozenset[str]]
_Choices = dict[_State, _Best]


def _search(options: Sequence[_Option]) -> list[_Option] | None:
    """Solve the program from left to right, or return None for a large frame or a tie."""
    tracked = CORE_ROLES.union(filter(None, (_base_role(option.label) for option in options)))
    ready: _Choices = {(frozenset(), frozenset()): _Best(0, ())}
    ending_at: dict[int, _Choices] = {}
    steps = 0
    for option in options:
        for end in [end for end in ending_at if end <= option.start]:
            _keep_best(ready, ending_at.pop(end).items())
        steps += len(ready)
        if steps > MAX_SEARCH_STEPS:
            return None
        label, base = option.label, _base_role(option.label)
        holds, owes = tracked & {label}, {base} if base else set()
        extended = (
            (
                (held | holds, (owed | owes) - held - holds),
                _Best(gain + option.gain, (*chosen, option), tied),
            )
            for (held, owed), (gain, chosen, tied) in ready.items()
            if not (label in CORE_ROLES and label in held)
            and not (base and label.startswith("C-") and base not in held)
        )
        _keep_best(ending_at.setdefault(option.end, {}), extended)
    finished = [
        best
        for choices in (ready, *ending_at.values())
        for (_, owed), best in choices.items()
        if not owed
    ]
    best = reduce(_better, finished)
    return None if best.tied else list(best.chosen)


def _keep_best(choices: _Choices, others: Iterable[tuple[_State, _Best]]) -> None:
    for state, other in others:
        choices[state] = _better(choices[state], other) if state in choices else other


def _better(one: _Best, other: _Best) -> _Best:
    if one.gain == other.gain:
        return one._replace(tied=True)
    return one if one.gain > other.gain else other


def _solve(options: Sequence[_Option]) -> list[_Option]:
    numbered = list(enumerate(options))
    # Two spans overlap exactly when one holds the other's first word.
    overlapping = [
        [k for k, option in numbered if option.start <= word < option.end]
        for word in sorted({option.start for option in options})
    ]
    same_core = [
        [k for k, option in numbered if option.label == role]
        for role in sorted(CORE_ROLES.intersection(option.label for option in options))
    ]
    requires = [
        (index, [k for k, option in numbered if _licenses(option, dependent)])
        for index, dependent in numbered
        if _base_role(dependent.label)
    ]
    program = Program([*map(_gain, options)], overlapping + same_core, requires)
    return [options[index] for index in solve(program)]
