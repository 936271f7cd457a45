"""Computes the labeller's loss.

The sum is L(predicates) + L(rolesets) + 0.5 L(is an argument) + L(roles) + 0.3 L(is a phrase).
"""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ..layers.basic import IGNORED
from ..layers.spans import span_mask
from ..models.spans import span_table
from .arguments import IMPOSSIBLE, ArgumentScores
from .network import LabellerHead
from .targets import FrameTargets, LabellerTargets


def labeller_loss(head: LabellerHead, states: Tensor, targets: LabellerTargets) -> Tensor:
    logits = head.predicates(states, targets.word_classes)
    loss = binary_cross_entropy_with_logits(
        logits, targets.is_predicate, targets.is_known, reduction="sum"
    )
    if frames := targets.frames:
        roles = span_table(frames.arguments, frames.roles, len(frames.rolesets), states.shape[1])
        rolesets, arguments = head(states, frames.inputs, roles != 0)
        loss += cross_entropy(rolesets, frames.rolesets, reduction="sum")
        loss += _role_loss(arguments, roles)
        loss += 0.3 * _phrase_loss(arguments.phrases, frames)
    return loss * (1.5 / targets.words)


def _role_loss(scores: ArgumentScores, roles: Tensor) -> Tensor:
    possible = scores.arguments > IMPOSSIBLE
    loss = 0.5 * binary_cross_entropy_with_logits(
        scores.arguments, (roles != 0).float(), possible.float(), reduction="sum"
    )
    targets = roles.masked_fill(~possible, IGNORED).flatten(1).gather(1, scores.candidates)
    return loss + cross_entropy(scores.roles.flatten(0, 1), targets.flatten(), reduction="sum")


def _phrase_loss(logits: Tensor, targets: FrameTargets) -> Tensor:
    batch, size, _ = logits.shape
    # One-word arguments such as "not" are seldom phrases, so any word counts as one.
    is_phrase = torch.eye(size, device=logits.device).repeat(batch, 1, 1)
    is_phrase.view(-1).index_fill_(0, targets.phrases, 1)
    weight = (span_mask(targets.inputs.lengths, size) & targets.parsed[:, None, None]).float()
    return binary_cross_entropy_with_logits(logits, is_phrase, weight, reduction="sum")
