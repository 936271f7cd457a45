"""Puts the labeller's head together, which scores predicates, rolesets and roles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor, nn

from ..encoders.base import Words
from ..layers.basic import Array, pad_ids, padded, pick, to_device
from .arguments import ArgumentScores
from .path_scorer import PathScorer
from .predicates import PredicateFinder, RolesetChooser
from .recurrent_scorer import RecurrentScorer
from .rolesets import Choice, RolesetIndex

_SCORERS = {"path": PathScorer, "recurrent": RecurrentScorer}
Place = tuple[int, int]  # a sentence of the batch, and a word of that sentence


class FrameInputs(NamedTuple):
    lengths: Array  # [batch]
    places: Array  # [frames, 2]
    features: Array  # [distinct choices, features]; the first row is padding
    choices: Array  # [frames, choices]: rows of `features`


class FrameScores(NamedTuple):
    choices: list[list[Choice]]  # the rolesets that each predicate may have
    rolesets: Tensor  # [frames, choices]: logits
    arguments: ArgumentScores


class LabellerHead(nn.Module):
    def __init__(
        self, inputs: int, width: int, index: RolesetIndex, roles: int, dropout: float, scorer: str
    ) -> None:
        super().__init__()
        self.index = index
        self.predicates = PredicateFinder(inputs, width)
        self.rolesets = RolesetChooser(inputs, index.features)
        self.arguments = _SCORERS[scorer](inputs, width, roles, dropout)

    def score_predicates(self, sentences: Sequence[Words], states: Tensor) -> Tensor:
        """Return the logit that each word is a predicate, [batch, words]."""
        classes = [self.index.word_classes(words) for words in sentences]
        return self.predicates(states, pad_ids(classes, states.device))

    def score_frames(
        self, sentences: Sequence[Words], states: Tensor, places: Sequence[Place]
    ) -> FrameScores:
        choices, inputs = self.prepare(sentences, places)
        return FrameScores(choices, *self(states, to_device(inputs, states.device)))

    def prepare(
        self, sentences: Sequence[Words], places: Sequence[Place]
    ) -> tuple[list[list[Choice]], FrameInputs]:
        choices = [self.index.choices(sentences[row], position) for row, position in places]
        rows: dict[tuple[int, ...], int] = {(): 0}
        picks = [[rows.setdefault(c.features, len(rows)) for c in options] for options in choices]
        lengths = np.array([len(words) for words in sentences])
        return choices, FrameInputs(lengths, np.array(places), padded(list(rows)), padded(picks))

    def forward(
        self, states: Tensor, inputs: FrameInputs, favoured: Tensor | None = None
    ) -> tuple[Tensor, ArgumentScores]:
        """Score rolesets and arguments. `favoured` marks spans that must be candidates."""
        rows, positions = inputs.places.unbind(1)
        predicates = pick(states, rows, positions)
        logits, vectors = self.rolesets(predicates, inputs.features, inputs.choices)
        arguments = self.arguments(states, inputs.lengths, rows, positions, vectors, favoured)
        return logits.float(), arguments
