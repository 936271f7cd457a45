"""Scores arguments by their path to the predicate, through the phrases that the network expects.

No tree is decoded. A path's length is the expected number of phrases that hold one of its ends
and not the other, so all predicates and words are scored at once, with no recurrence.
"""

from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..layers.basic import (
    DISTANCE_BUCKETS,
    Linear,
    StateLinear,
    gelu,
    offset_bucket,
    pick,
    running_sums,
)
from ..layers.spans import span_mask
from .arguments import IMPOSSIBLE, ROLESET_WIDTH, ArgumentScorer, ArgumentScores

_PAIR_WIDTH = 16
_MOST_BURIED = 4
# The rates at which a path's features fall with its steps up, and with its steps down.
_DECAY = ((1 / 2, 1 / 5, 1), (1, 2, 1 / 3))
_PATH_FEATURES = 8


class _Paths(NamedTuple):
    """Holds the expected numbers of multi-word phrases above spans, words and predicates."""

    above: Tensor  # [batch, first, last]: those that hold a span and more
    shared: Tensor  # [frames, words]: those that hold both a word and the predicate
    up: Tensor  # [frames, words]: those that hold the predicate and not the word
    down: Tensor  # [frames, words]: those that hold the word and not the predicate


class PathScorer(ArgumentScorer):
    """Describes each word as the predicate sees it, and scores a span from its two end words."""

    most_candidates = 10

    def __init__(self, input_width: int, width: int, roles: int, dropout: float) -> None:
        super().__init__(input_width, width, roles, dropout)
        self.narrow = narrow = 3 * width // 4
        self.word = StateLinear(input_width, 3 * narrow)
        self.predicate = Linear(input_width + ROLESET_WIDTH, 2 * narrow + self.role_width)
        self.offset = nn.Embedding(2 * DISTANCE_BUCKETS, narrow)
        nn.init.normal_(self.offset.weight, std=0.3)
        self.path = Linear(_PATH_FEATURES, narrow)
        self.bounds = Linear(narrow, 2 * (_PAIR_WIDTH + 1))
        self.depth_cost = nn.Parameter(torch.ones(1))
        self.candidate = Linear(2 * narrow, self.role_width)
        self.evidence = Linear(2 + _PATH_FEATURES, self.role_width)

    def forward(
        self,
        states: Tensor,  # [batch, words, input_width]
        lengths: Tensor,  # [batch]
        rows: Tensor,  # [frames]: the sentence of each frame
        predicates: Tensor,  # [frames]: the position of its predicate
        rolesets: Tensor,  # [frames, roleset width]
        favoured: Tensor | None = None,  # [frames, first, last]: spans that must be candidates
    ) -> ArgumentScores:
        size = states.shape[1]
        phrases, real = self._phrases(states, lengths), span_mask(lengths, size)
        paths = _paths((phrases.detach().sigmoid() * real).triu(1), rows, predicates)
        offsets = torch.arange(size, device=states.device) - predicates[:, None]  # [frames, words]
        predicate = self.predicate(torch.cat([pick(states, rows, predicates), rolesets], dim=-1))
        shift, gate, summary = predicate[:, None].tensor_split([self.narrow, 2 * self.narrow], -1)
        context = self._context(states, rows, predicates, offsets, paths, shift, gate)

        # A span's path to the predicate starts at its far end. A span is buried if phrases hold it
        # that do not reach the predicate, and then it is seldom an argument.
        is_left = offsets[:, :, None] < 0
        common = torch.where(is_left, paths.shared[:, :, None], paths.shared[:, None])
        buried = paths.above.index_select(0, rows).sub_(common).clamp_(0, _MOST_BURIED)
        phrase = nn.functional.logsigmoid(phrases)
        arguments = self._span_scores(context, phrase.index_select(0, rows), buried)
        holds_predicate = (offsets[:, :, None] <= 0) & (offsets[:, None] >= 0)
        arguments.masked_fill_(holds_predicate | (~real).index_select(0, rows), IMPOSSIBLE)

        candidates = self._candidates(arguments, favoured)  # [frames, candidates]
        first, last = candidates // size, candidates % size
        strength, buried = (table.flatten(1).gather(1, candidates) for table in (arguments, buried))
        up = paths.up.gather(1, torch.where(first < predicates[:, None], first, last))
        is_phrase = phrases.flatten(1)[rows[:, None], candidates]
        chances = torch.stack([strength, is_phrase], dim=-1).sigmoid()
        evidence = torch.cat([chances.detach(), _path_features(up, buried)], dim=-1)
        frames = torch.arange(len(rows), device=states.device)[:, None, None]
        edges = pick(context, frames, torch.stack([first, last], dim=-1)).flatten(2)
        hidden = self._content(states, rows[:, None], first, last)  # [frames, candidates, width]
        hidden.add_(self.candidate(edges)).add_(self.evidence(evidence)).add_(summary)
        return ArgumentScores(phrases, arguments, candidates, self._roles(hidden, strength))

    def _context(
        self,
        states: Tensor,
        rows: Tensor,
        predicates: Tensor,
        offsets: Tensor,
        paths: _Paths,
        shift: Tensor,
        gate: Tensor,
    ) -> Tensor:
        """Return each word as each predicate sees it, [frames, words, narrow]."""
        plain, gated, step = self.word(states).float().chunk(3, dim=-1)
        # A difference of two running sums tells what lies between a word and the predicate.
        sums = running_sums(step.tanh())[:, 1:].contiguous()
        between = sums.index_select(0, rows).sub_(pick(sums, rows, predicates)[:, None])
        inputs = self.offset(offset_bucket(offsets))
        inputs += between.mul_(offsets.sign()[..., None] / 4).tanh_()
        inputs += self.path(_path_features(paths.up, paths.down))
        inputs += plain.index_select(0, rows).add_(shift)
        return self.dropout(gelu(inputs.addcmul_(gated.index_select(0, rows), gate.float().tanh())))

    def _span_scores(self, context: Tensor, phrase: Tensor, buried: Tensor) -> Tensor:
        """Return the logit that each span is an argument, [frames, first, last]."""
        starts, ends = self.bounds(context).float().chunk(2, dim=-1)
        scores = (starts[..., 1:] @ ends[..., 1:].mT).float()
        scores.add_(starts[..., :1]).add_(ends[:, None, :, 0]).add_(phrase, alpha=0.5)
        return scores.addcmul_(buried, self.depth_cost, value=-1)


def _paths(chances: Tensor, rows: Tensor, predicates: Tensor) -> _Paths:
    """Count phrases, given the chance of each span to be one as [batch, first, last]."""
    holding = chances.cumsum(1).flip(2).cumsum(2).flip(2)
    depth = holding.diagonal(dim1=1, dim2=2).index_select(0, rows)  # [frames, words]
    shared = pick(holding.triu() + holding.triu(1).mT, rows, predicates)
    up = depth.gather(1, predicates[:, None]) - shared
    return _Paths(holding - chances, shared, up.clamp_min_(0), (depth - shared).clamp_min_(0))


def _path_features(up: Tensor, down: Tensor) -> Tensor:
    """Describe paths by smooth functions of their steps up from the predicate, and then down."""
    steps = torch.stack([up, down], dim=-1)[..., None]
    return torch.cat([(steps * _decay(up.device)).exp_(), steps / 8], dim=-1).flatten(-2)


@cache
def _decay(device: torch.device) -> Tensor:
    with torch.inference_mode(False):
        return -torch.tensor(_DECAY, device=device)
