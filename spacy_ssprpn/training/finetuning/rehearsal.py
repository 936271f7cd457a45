"""Teaches a labeller the corrections, while it keeps its earlier probabilities on other text.

Training on its own best frames would make it surer of its mistakes. Against its
probabilities, the gradient starts at zero.
"""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ...pipeline.encoders.base import Words
from ...pipeline.labeller.arguments import IMPOSSIBLE, ArgumentScores
from ...pipeline.labeller.model import Labeller
from ...pipeline.labeller.targets import FrameTargets
from ...pipeline.layers.basic import IGNORED
from ...pipeline.models.base import Model, Targets
from ...pipeline.models.spans import span_table
from ...pipeline.models.states import padded_states
from ...structures.sentences import Sentence

# The weight of a rehearsed word in the loss. That of a corrected word is 1.5.
_WEIGHT = 3.0


class Rehearsed(Sentence):
    """Marks a sentence on which the labeller should keep its earlier probabilities.

    Its frames only say where the predicates are, and which labels to skip.
    """


class _BothTargets(NamedTuple):
    corrected: Targets | None
    rehearsed: Targets | None
    rehearsed_words: list[Words]
    words: int


class RehearsingLabeller(Model):
    """Trains a labeller, and holds it close to a copy of its old self on rehearsed sentences.

    `old_roles` is the number of roles that it had before any new ones were added.
    """

    learns_from = staticmethod(Labeller.learns_from)

    def __init__(self, learner: Labeller, old_roles: int) -> None:
        super().__init__(learner.encoder, learner.settings | {"dropout": 0.0})
        self.learner, self.old_roles = learner, old_roles
        start = copy.deepcopy(learner, {id(learner.rolesets): learner.rolesets})
        start.encoder = start.encoder.frozen_copy()
        # The tuple hides the copy from `nn.Module`, so that it is neither trained nor saved.
        self._start = (start.eval(),)

    def _targets(self, sentences: Sequence[Sentence]) -> _BothTargets:
        def of(rehearsed: bool) -> Targets | None:
            return self.learner.targets(
                [
                    each if isinstance(each, Rehearsed) == rehearsed else replace(each, frames=None)
                    for each in sentences
                ]
            )

        words: list[Words] = [each.words for each in sentences if isinstance(each, Rehearsed)]
        return _BothTargets(of(False), of(True), words, sum(map(len, sentences)))

    def _loss(self, states: Tensor, targets: _BothTargets) -> Tensor:
        loss = self.learner.loss_against(targets.corrected, states)
        loss = loss * (targets.corrected.values.words if targets.corrected else 0)
        if targets.rehearsed:
            loss = loss + _WEIGHT * self._drift(states, targets.rehearsed, targets.rehearsed_words)
        return loss / targets.words

    def _drift(self, states: Tensor, targets: Targets, words: list[Words]) -> Tensor:
        """Return how far the probabilities have moved, as a sum of KL divergences."""
        (start,), head, (rows, size, values) = self._start, self.learner.head, targets
        states = states.index_select(0, rows)[:, :size]
        first_states = padded_states(start.encode(words)).clone()
        with torch.no_grad():
            wanted = start.head.predicates(first_states, values.word_classes)
        loss = _binary(head.predicates(states, values.word_classes), wanted, values.is_known)
        if frames := values.frames:
            with torch.no_grad():
                first_rolesets, first = start.head(first_states, frames.inputs, None)
            favoured = torch.zeros_like(first.arguments, dtype=torch.bool)
            favoured.flatten(1).scatter_(1, first.candidates, True)
            rolesets, found = head(states, frames.inputs, favoured)
            loss += _categorical(rolesets, first_rolesets, frames.rolesets != IGNORED)
            loss += 0.5 * _binary(found.arguments, first.arguments, first.arguments > IMPOSSIBLE)
            loss += self._role_drift(found, first, frames)
        return loss

    def _role_drift(
        self, found: ArgumentScores, first: ArgumentScores, frames: FrameTargets
    ) -> Tensor:
        cells, wanted = _in_span_order(first)
        wanted[..., 1 + self.old_roles :] = IMPOSSIBLE
        count, size, _ = first.arguments.shape
        roles = span_table(frames.arguments, frames.roles, count, size)
        counts = (roles != IGNORED) & (first.arguments > IMPOSSIBLE)
        return _categorical(_in_span_order(found)[1], wanted, counts.flatten(1).gather(1, cells))


def _in_span_order(scores: ArgumentScores) -> tuple[Tensor, Tensor]:
    """Sort the candidate spans, [frames, candidates], and their role logits by position."""
    is_possible = scores.arguments.flatten(1).gather(1, scores.candidates) > IMPOSSIBLE
    order = torch.where(is_possible, scores.candidates, -1).argsort(dim=1)
    return scores.candidates.gather(1, order), scores.roles.take_along_dim(order[..., None], 1)


def _binary(logits: Tensor, wanted: Tensor, counts: Tensor) -> Tensor:
    chances, weight = wanted.sigmoid(), counts.float()
    found = binary_cross_entropy_with_logits(logits, chances, weight, reduction="sum")
    return found - binary_cross_entropy_with_logits(wanted, chances, weight, reduction="sum")


def _categorical(logits: Tensor, wanted: Tensor, counts: Tensor) -> Tensor:
    gaps = wanted.log_softmax(-1) - logits.log_softmax(-1)
    return ((wanted.softmax(-1) * gaps).sum(-1) * counts).sum()
