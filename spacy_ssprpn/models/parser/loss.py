"""distance_weight (α L(D_g) + (1 - α) L(D_l)) + span_weight L(spans) + L(labels) + L(tags)"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ...decoding.distances import gap_heights, latent_distances
from ...networks.heads.distances import rank_loss
from ...networks.heads.spans import span_mask
from ...networks.layers import IGNORED, pad_ids
from ...structures.trees import Extent, Tree, right_binarise
from .decode import decode_chart
from .labels import TreeLabels
from .scores import ParserHead, ParserScores, span_index

_PLAUSIBLE_LOGIT = -2.0


class LossWeights(NamedTuple):
    alpha: float
    distances: float
    spans: float


def parser_loss(
    head: ParserHead,
    scores: ParserScores,
    trees: Sequence[Tree],
    labels: TreeLabels,
    weights: LossWeights,
) -> Tensor:
    chains = [tree.chains() for tree in trees]
    binary = [right_binarise(len(t), c) for t, c in zip(trees, chains, strict=True)]
    tags = [[labels.tag_ids.get(tag, IGNORED) for tag in tree.tags] for tree in trees]
    tag_ids = pad_ids(tags, scores.tags.device, IGNORED).flatten()
    loss = cross_entropy(scores.tags.flatten(0, 1), tag_ids, reduction="sum")
    if weights.spans or labels.labelled:
        loss += _span_loss(head, scores, chains, binary, labels, weights.spans)
    if labels.has_functions and any(tree.functions for tree in trees):
        loss += _function_loss(head, scores, trees, labels)
    loss = loss / sum(scores.lengths)
    if weights.distances:
        loss += weights.distances * _distance_loss(head, scores, binary, weights.alpha)
    return loss


def _distance_loss(
    head: ParserHead, scores: ParserScores, binary: list[set[Extent]], alpha: float
) -> Tensor:
    latent, heights = head.distances(scores.states)
    latent_targets = [latent_distances(len(tree) + 1, tree) for tree in binary]
    height_targets = [gap_heights(len(tree) + 1, tree) for tree in binary]
    latent_loss = rank_loss(latent, pad_ids(latent_targets, latent.device), scores.real)
    height_loss = rank_loss(heights, pad_ids(height_targets, latent.device), scores.real[:, 1:])
    return alpha * height_loss + (1 - alpha) * latent_loss


def _span_loss(
    head: ParserHead,
    scores: ParserScores,
    chains: list[dict[Extent, tuple[str, ...]]],
    binary: list[set[Extent]],
    labels: TreeLabels,
    weight: float,
) -> Tensor:
    logits, device = scores.phrases, scores.phrases.device
    real = span_mask(scores.real.sum(dim=1), logits.shape[1])
    targets = torch.zeros_like(logits, dtype=torch.long)
    chain_ids = [labels.chain_ids.get(c, IGNORED) for tree in chains for c in tree.values()]
    targets[span_index(chains, device).unbind(1)] = targets.new_tensor(chain_ids)
    loss = weight * binary_cross_entropy_with_logits(
        logits, (targets != 0).float(), weight=real.float(), reduction="sum"
    )
    if not labels.labelled:
        return loss
    # The classifier must also learn to reject what a decoder may wrongly offer it.
    offered = (targets != 0) | torch.eye(logits.shape[1], dtype=torch.bool, device=device)
    offered |= logits > _PLAUSIBLE_LOGIT
    for trees in (binary, decode_chart(logits.detach().sigmoid(), scores.lengths)):
        offered[span_index(trees, device).unbind(1)] = True
    spans = (offered & real).nonzero()
    chain_logits = head.chains(scores.starts, scores.ends, spans)
    return loss + cross_entropy(chain_logits, targets[spans.unbind(1)], reduction="sum")


def _function_loss(
    head: ParserHead, scores: ParserScores, trees: Sequence[Tree], labels: TreeLabels
) -> Tensor:
    tagged = [tree.brackets if tree.functions else () for tree in trees]
    spans = span_index([[each[:2] for each in tree] for tree in tagged], scores.states.device)
    phrases = [labels.phrase_ids.get(each.label, 0) for tree in tagged for each in tree]
    right = [labels.function_ids.get(f, IGNORED) for tree in trees for f in tree.functions or ()]
    logits = head.functions(scores.states, scores.real, spans, spans.new_tensor(phrases))
    return cross_entropy(logits, spans.new_tensor(right), reduction="sum")
