"""Chooses epochs from the size of the data and the time that a run may take.

Speeds come from the config and not from a clock, so the same command always gives the same plan.
"""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from pydantic import PositiveFloat, PositiveInt

from ..sections import Block, Section
from ..teachers.pcfg.hints import AttentionSettings

# The shares of the budget are fixed, so that a change in one stage leaves the others alone.
_SHARES = {"teachers": 0.7, "student": 0.15, "treebank": 0.95}


class Budget(Section):
    minutes: PositiveFloat = 60
    cores: PositiveInt = 2


class EpochTarget(Section):
    """Replaces `epochs` in a config by the number of `words` that a model should see in all."""

    words: PositiveInt
    speed: PositiveFloat  # in words a second on one core
    most: PositiveInt = 30


def with_epochs(values: Block, words: int) -> Block:
    """Return the config with a number in place of each `EpochTarget`, for so many words of data."""
    values = deepcopy(values)
    for sections in (values, values.get("pretrained") or {}):
        for stage in _SHARES:
            seconds = _seconds(values, stage) / words - _reading(values) * (stage == "teachers")
            _plan(stage, list(_targets(sections.get(stage))), words, seconds)
    return values


def most_words(values: Block) -> int | None:
    """Return the size of the largest text that the teachers can train on once and then parse."""
    seconds = _reading(values) + 2 * sum(cost for _, _, cost in _targets(values.get("teachers")))
    return int(_seconds(values, "teachers") / seconds) if seconds else None


def _seconds(values: Block, stage: str) -> float:
    budget = Budget.model_validate(values.get("budget", {}))
    return _SHARES[stage] * (60 * budget.minutes * budget.cores)


def _reading(values: Block) -> float:
    """Return the seconds a word that a pretrained encoder takes to read the text for the PCFGs."""
    block = values["run"].get("pretrained") and (values.get("pretrained") or {}).get("attention")
    return 1 / AttentionSettings.model_validate(block).speed if block else 0.0


def _plan(
    stage: str, models: list[tuple[Block, EpochTarget, float]], words: int, seconds: float
) -> None:
    """Scale the wanted epochs of all models by the largest factor that fits `seconds` a word."""
    once = sum(cost for _, _, cost in models)
    left = seconds - once * (2 if stage == "teachers" else 1)  # teachers also parse the text
    further = []  # each epoch after a model's first, with the factor from which on it is taken
    for index, (block, target, _) in enumerate(models):
        block["epochs"] = min(1, max(0.01, round(seconds / once, 2))) if stage == "student" else 1
        wanted = min(round(target.words / words), target.most)
        further += [(epoch / wanted, -index, models[index]) for epoch in range(2, wanted + 1)]
    for *_, (block, _, cost) in sorted(further):
        left -= cost
        block["epochs"] += left >= 0


def _targets(block: Any, copies: int = 1) -> Iterator[tuple[Block, EpochTarget, float]]:
    """Yield each section that has an `EpochTarget`, with it and an epoch's seconds per word."""
    if isinstance(block, dict):
        copies *= block["copies"] if isinstance(block.get("copies"), int) else 1
        if isinstance(block.get("epochs"), dict):
            target = EpochTarget(**block["epochs"])
            yield block, target, copies / target.speed
        for inner in block.values():
            yield from _targets(inner, copies)
