"""Computes the parser's loss, with SS-PRPN's rank loss on the two syntactic distances.

The sum is distance_weight (α L(D_g) + (1 - α) L(D_l)) + span_weight L(spans) + L(labels) + L(tags).
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ..layers.spans import span_mask
from ..models.spans import span_table, spans_at
from .network import ParserHead, ParserScores
from .targets import DistanceTargets, ParserTargets


class LossWeights(NamedTuple):
    alpha: float
    distances: float
    spans: float


def parser_loss(
    head: ParserHead, states: Tensor, targets: ParserTargets, labelled: bool, weights: LossWeights
) -> Tensor:
    scores = head(states, targets.lengths)
    batch, size = scores.real.shape
    real = span_mask(scores.real.sum(dim=1), size)
    loss = cross_entropy(scores.tags.flatten(0, 1), targets.tags.flatten(), reduction="sum")
    if weights.spans:
        is_phrase = span_table(targets.spans, (targets.chains != 0).float(), batch, size)
        loss += weights.spans * binary_cross_entropy_with_logits(
            scores.phrases, is_phrase, real.float(), reduction="sum"
        )
    if labelled:
        loss += _chain_loss(head, scores, targets, real)
    if tagged := targets.functions:
        logits = head.functions(states, scores.real, spans_at(tagged.spans, size), tagged.phrases)
        loss += cross_entropy(logits, tagged.functions, reduction="sum")
    loss = loss / sum(targets.lengths)
    if targets.distances:
        loss += weights.distances * _distance_loss(head, scores, targets.distances, weights.alpha)
    return loss


def _chain_loss(
    head: ParserHead, scores: ParserScores, targets: ParserTargets, real: Tensor
) -> Tensor:
    """Teach the labels of the gold spans, and "no phrase" for the likeliest other spans."""
    others = scores.phrases.detach().masked_fill(~real, -torch.inf).flatten()
    others.index_fill_(0, targets.spans, -torch.inf)
    available = sum(n * (n + 1) // 2 for n in targets.lengths) - len(targets.spans)
    rivals = others.topk(min(sum(targets.lengths), available), sorted=False).indices
    spans = spans_at(torch.cat([targets.spans, rivals]), real.shape[1])
    chains = torch.cat([targets.chains, torch.zeros_like(rivals)])
    return cross_entropy(head.chains(scores.starts, scores.ends, spans), chains, reduction="sum")


def _distance_loss(
    head: ParserHead, scores: ParserScores, targets: DistanceTargets, alpha: float
) -> Tensor:
    latent, heights = head.distances(scores.states)
    height_loss = rank_loss(heights, targets.heights, scores.real[:, 1:])
    return alpha * height_loss + (1 - alpha) * rank_loss(latent, targets.latent, scores.real)


def rank_loss(predicted: Tensor, targets: Tensor, real: Tensor) -> Tensor:
    """Penalise each pair of gaps whose predicted distances are not in the order of the targets.

    The loss is the mean of max(0, 1 - (d_i - d_j)) over the pairs with t_i > t_j. All inputs are
    [batch, gaps]. Pass D_l as logits, since values inside (0, 1) could never meet the margin.
    """
    ordered = (targets[:, :, None] > targets[:, None, :]) & real[:, :, None] & real[:, None, :]
    hinge = torch.relu(1 - (predicted[:, :, None] - predicted[:, None, :]))
    return (hinge * ordered).sum() / ordered.sum().clamp_min(1)
