"""Runs the inside and outside passes of a grammar whose two children are independent.

Probabilities are kept with one log scale a span, so each span width is one matrix product. The
outside pass is written by hand: it is the gradient, and it adds into two charts where autograd
would copy them at every width.
"""

from typing import Any

import torch
from torch import Tensor


def log_partition(leaves: Tensor, rules: Tensor, root: Tensor, bonus: Tensor) -> Tensor:
    """Return the log of the summed weight of all binary trees over each sentence, [batch].

    leaves: [words, batch, 2 * symbols], the weight of a word as each symbol's left, right child
    rules: [symbols, 2 * symbols], P(left child | parent) beside P(right child | parent)
    root: [symbols]
    bonus: [2, batch, words + 1, words + 1], log weights of spans as a left child, and as a right
        child or the root. Its gradient is their marginals.
    """
    return _Inside.apply(leaves, rules, root, bonus)


class _Inside(torch.autograd.Function):
    """Fills two charts: left children at [width, start], and right ones at [words - width, end].

    The split points of all spans of one width are then a plain slice of each chart.
    """

    @staticmethod
    def forward(ctx: Any, leaves: Tensor, rules: Tensor, root: Tensor, bonus: Tensor) -> Tensor:
        words, batch, _ = leaves.shape
        left, right = leaves.new_empty(2, words + 1, words + 1, batch, len(root))
        left_scale, right_scale = leaves.new_zeros(2, words + 1, words + 1, batch)
        left[1, :words], right[words - 1, 1:] = leaves.chunk(2, -1)
        ctx.steps = []
        for width in range(2, words + 1):
            lefts, rights = _children(words, width)
            scales = left_scale[lefts] + right_scale[rights]  # [splits, spans, batch]
            peak = scales.amax(0)
            weights = (scales - peak).exp_().unsqueeze(-1)
            inside = (left[lefts] * right[rights]).mul_(weights).sum(0)  # [spans, batch, symbols]
            total = inside.sum(-1, keepdim=True).clamp_min_(torch.finfo(inside.dtype).tiny)
            ctx.steps.append((inside.div_(total), weights.div_(total)))
            scale = peak + total.squeeze(-1).log() + bonus.diagonal(width, 2, 3).mT
            as_left, as_right = _spans(words, width)
            left_scale[as_left], right_scale[as_right] = scale
            left[as_left], right[as_right] = (inside @ rules).chunk(2, -1)
        ctx.charts = left, right
        ctx.save_for_backward(rules, root)
        return (inside[0] @ root).log() + scale[1, 0]

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        rules, root = ctx.saved_tensors
        left, right = ctx.charts
        words = len(left) - 1
        d_left, d_right = torch.zeros_like(left), torch.zeros_like(right)
        d_rules = torch.zeros_like(rules)
        d_bonus = left.new_zeros(2, len(upstream), words + 1, words + 1)
        d_bonus[1, :, 0, words] = upstream
        whole = ctx.steps[-1][0][0]  # [batch, symbols]
        d_total = upstream / (whole @ root)
        outside = torch.outer(d_total, root).unsqueeze(0)
        for width in range(words, 1, -1):
            inside, weights = ctx.steps[width - 2]
            if width < words:
                as_left, as_right = _spans(words, width)
                d_child = torch.cat([d_left[as_left], d_right[as_right]], -1)
                if ctx.needs_input_grad[3]:
                    child = torch.cat([left[as_left], right[as_right]], -1)
                    shares = (d_child * child).unflatten(-1, (2, -1)).sum(-1)
                    d_bonus.diagonal(width, 2, 3).copy_(shares.permute(2, 1, 0))
                d_rules.addmm_(inside.flatten(0, 1).T, d_child.flatten(0, 1))
                outside = d_child @ rules.T
            lefts, rights = _children(words, width)
            shared = outside * weights
            d_left[lefts].addcmul_(shared, right[rights])
            d_right[rights].addcmul_(shared, left[lefts])
        d_leaves = torch.cat([d_left[1, :words], d_right[words - 1, 1:]], -1)
        return d_leaves, d_rules, d_total @ whole, d_bonus


def _spans(words: int, width: int) -> tuple[tuple[int, slice], tuple[int, slice]]:
    """Return where the spans of one width lie in the left and in the right chart."""
    return (width, slice(words - width + 1)), (words - width, slice(width, None))


def _children(words: int, width: int) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
    """Return where the left and right children of those spans lie, one row a split point."""
    spans = words - width + 1
    return (slice(1, width), slice(spans)), (slice(spans, words), slice(width, None))
