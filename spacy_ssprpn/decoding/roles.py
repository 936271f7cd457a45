"""From role distributions to a valid frame (Punyakanok, Roth and Yih 2008).

Maximise the sum of P(role | span) - P(null | span) over the chosen (span, role) pairs, so that

1. no argument overlaps the predicate or another argument;
2. no core role appears twice;
3. R-X has an X somewhere, and C-X has an X before it;
4. core roles come from those that the predicate allows.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..structures.frames import PARTICLE, Argument, Frame, ScoredFrame

CORE_ROLES = frozenset({"ARG0", "ARG1", "ARG2", "ARG3", "ARG4", "ARG5", "ARG6", "ARGA"})
_GAIN_SCALE = 10_000  # CP-SAT wants integers


class _Option(NamedTuple):
    start: int
    end: int
    label: str
    probability: float
    gain: int


def decode_frame(scored: ScoredFrame, allowed_core: Collection[str] | None = None) -> Frame:
    """The best valid frame. The solver runs only if the free choice breaks a constraint."""
    options = _list_options(scored, allowed_core)
    # The last write wins, which leaves each span with its best role.
    free = {option[:2]: option for option in sorted(options, key=_gain) if option.gain > 0}
    chosen = sorted(free.values())
    if not _is_valid(chosen):
        chosen = _solve(options)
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


def _solve(options: Sequence[_Option]) -> list[_Option]:
    # Imported late because it loads pandas, and most frames never get here.
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    picks = {option: model.new_bool_var("") for option in options}
    # Two spans overlap exactly when one holds the other's first word.
    for word in sorted({option.start for option in options}):
        model.add_at_most_one(pick for o, pick in picks.items() if o.start <= word < o.end)
    for role in sorted(CORE_ROLES.intersection(option.label for option in options)):
        model.add_at_most_one(pick for o, pick in picks.items() if o.label == role)
    for dependent, chosen in picks.items():
        if _base_role(dependent.label):
            licences = [pick for o, pick in picks.items() if _licenses(o, dependent)]
            model.add_bool_or([*licences, ~chosen])
    model.maximize(cp_model.LinearExpr.weighted_sum(list(picks.values()), [*map(_gain, picks)]))

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1  # deterministic, and faster at this size
    solver.parameters.catch_sigint_signal = False  # or the solver removes Python's Ctrl-C handler
    solver.parameters.cp_model_presolve = False
    solver.parameters.cp_model_probing_level = 0
    solver.parameters.symmetry_level = 0
    solver.solve(model)  # choosing nothing is always feasible
    return [option for option, pick in picks.items() if solver.boolean_value(pick)]
