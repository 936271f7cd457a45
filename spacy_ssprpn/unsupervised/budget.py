"""Choosing epochs from the size of the data and the time that a run may take.

Speeds come from the config and not from a clock, so the same command always gives the same plan.
"""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any, NamedTuple

from pydantic import PositiveFloat, PositiveInt

from .sections import Section
from .teachers.pretrained.hints import AttentionSettings

Values = dict[str, Any]  # a config or one of its sections


class Budget(Section):
    minutes: PositiveFloat = 60
    cores: PositiveInt = 2


class Appetite(Section):
    """Stands for `epochs`: the words that a model should see in all, and its words/s on a core."""

    words: PositiveInt
    speed: PositiveFloat
    most: PositiveInt = 30


class _Stage(NamedTuple):
    share: float  # of the budget; fixed, so that a change in one stage leaves the others alone
    further_passes: int = 0
    in_parts: bool = False  # whether it can train on part of an epoch


# Teachers also parse the text. The rest of the budget is for the vote and a few trees.
_STAGES = {
    "teachers": _Stage(0.7, further_passes=1),
    "student": _Stage(0.15, in_parts=True),
    "treebank": _Stage(0.95),
}


class _Learner(NamedTuple):
    block: Values
    appetite: Appetite
    copies: int

    def seconds(self, words: float) -> float:
        return self.copies * words / self.appetite.speed


def with_epochs(values: Values, words: int) -> Values:
    """The config with a number in place of each `Appetite`, for data of that many words."""
    values, seconds = deepcopy(values), _core_seconds(values)
    spent = {"teachers": words * _attention_seconds(values)}
    for sections in (values, values.get("pretrained")):
        if not isinstance(sections, dict):
            continue
        for name, stage in _STAGES.items():
            left = stage.share * seconds - spent.get(name, 0)
            _plan(list(_learners(sections.get(name))), stage, words, left)
    return values


def most_words(values: Values) -> int | None:
    """The largest text on which the teachers can afford one epoch."""
    stage = _STAGES["teachers"]
    per_word = sum(e.seconds(1 + stage.further_passes) for e in _learners(values.get("teachers")))
    per_word += _attention_seconds(values)
    return int(stage.share * _core_seconds(values) / per_word) if per_word else None


def _attention_seconds(values: Values) -> float:
    """For one word. In a pretrained run, the encoder reads the text once."""
    run, pretrained = values.get("run"), values.get("pretrained")
    if not (isinstance(run, dict) and run.get("pretrained") and isinstance(pretrained, dict)):
        return 0.0
    if not (block := pretrained.get("attention")):
        return 0.0
    return 1 / AttentionSettings.model_validate(block).speed


def _plan(learners: list[_Learner], stage: _Stage, words: int, seconds: float) -> None:
    """Whoever has the largest part of its wish gives up an epoch, until the stage fits."""
    wishes = [min(max(round(e.appetite.words / words), 1), e.appetite.most) for e in learners]
    epochs = list(wishes)

    def cost() -> float:
        passes = (count + stage.further_passes for count in epochs)
        return sum(e.seconds(n * words) for e, n in zip(learners, passes, strict=True))

    while cost() > seconds and (spare := [k for k, count in enumerate(epochs) if count > 1]):
        epochs[max(spare, key=lambda k: epochs[k] / wishes[k])] -= 1
    part = max(0.01, round(seconds / cost(), 2)) if stage.in_parts and cost() else 1
    for learner, count in zip(learners, epochs, strict=True):
        learner.block["epochs"] = part if part < 1 else count


def _learners(block: Any, copies: int = 1) -> Iterator[_Learner]:
    if isinstance(block, dict):
        copies *= block["copies"] if isinstance(block.get("copies"), int) else 1
        if isinstance(block.get("epochs"), dict):
            yield _Learner(block, Appetite(**block["epochs"]), copies)
        for inner in block.values():
            yield from _learners(inner, copies)


def _core_seconds(values: Values) -> float:
    budget = Budget.model_validate(values.get("budget", {}))
    return 60 * budget.minutes * budget.cores
