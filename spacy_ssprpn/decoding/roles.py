"""From role distributions to a valid frame (Punyakanok, Roth and Yih 2008).

Maximise the sum of P(role | span) - P(null | span) over the chosen (span, role) pairs, so that

1. no argument overlaps the predicate or another argument;
2. no core role appears twice;
3. R-X has an X somewhere, and C-X has an X before it;
4. core roles come from those that the predicate allows.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from ..structures.frames import PARTICLE, Argument, Frame, ScoredFrame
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


def decode_frame(scored: ScoredFrame, allowed_core: Collection[str] | None = None) -> Frame:
    """The best valid frame. CP-SAT runs only where the free choice and the search both fail."""
    options = _list_options(scored, allowed_core)
    # The last write wins, which leaves each span with its best role.
    free = {option[:2]: option for option in sorted(options, key=_gain) if option.gain > 0}
    chosen = sorted(free.values())
    if not _is_valid(chosen):
        found = _search(options)
        chosen = _solve(options) if found is None else found
    particles = [option for option in chosen if option.label == PARTICLE]
    return Frame(
        scored.predicate,
        scored.roleset,
        tuple(Argument(*option[:4]) for option in chosen if option.label != PARTICLE),
        tuple(word for option in particles for word in range(option.start, option.end)),
    )


def _gain(option: _Option) -> int:
    return option.gain


def _base_role(label: str) -> str | None:
    """The role that an R- or C- label depends on."""
    return label[2:] if label[:2] in ("R-", "C-") and label != PARTICLE else None


def _list_options(scored: ScoredFrame, allowed_core: Collection[str] | None) -> list[_Option]:
    banned = CORE_ROLES.difference(allowed_core) if allowed_core is not None else ()
    options = [
        _Option(start, end, label, probability, round((probability - null) * _GAIN_SCALE))
        for (start, end), roles in scored.spans.items()
        if not start <= scored.predicate < end
        for null in [1.0 - sum(roles.values())]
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


def _is_valid(chosen: Sequence[_Option]) -> bool:
    core = [option.label for option in chosen if option.label in CORE_ROLES]
    return (
        len(core) == len(set(core))
        and all(left.end <= right.start for left, right in zip(chosen, chosen[1:], strict=False))
        and all(
            any(_licenses(option, dependent) for option in chosen)
            for dependent in chosen
            if _base_role(dependent.label)
        )
    )


class _Best(NamedTuple):
    gain: int
    chosen: tuple[_Option, ...]
    tied: bool = False


# The labels that a choice holds, and those that it still owes to an R- label.
_State = tuple[frozenset[str], frozenset[str]]
_Choices = dict[_State, _Best]


def _search(options: Sequence[_Option]) -> list[_Option] | None:
    """Exact dynamic programming from left to right. None for a large frame, or a tie."""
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
