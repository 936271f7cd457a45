"""An argument scorer without recurrence: a word is placed by its tree path to the predicate."""

import torch
from torch import Tensor, nn

from ..layers.basic import DISTANCE_BUCKETS, Linear, StateLinear, distance_bucket, gelu, pick
from ..layers.spans import span_mask
from .arguments import IMPOSSIBLE, ROLESET_WIDTH, ArgumentScorer, ArgumentScores

_PAIR_WIDTH = 16
_PATH_FEATURES = 8


def path_features(up: Tensor, down: Tensor) -> Tensor:
    """Smooth functions of the steps up from the predicate and down to a word or span."""
    near = [(-up / 2).exp(), (-up / 5).exp(), (-up).exp(), up / 8]
    return torch.stack([*near, (-down).exp(), (-2 * down).exp(), (-down / 3).exp(), down / 8], -1)


class PathScorer(ArgumentScorer):
    most_candidates = 10

    def __init__(self, input_width: int, width: int, roles: int, dropout: float) -> None:
        super().__init__(input_width, width, roles, dropout)
        self.narrow = narrow = 3 * width // 4
        role_width = self.role_width
        self.word = StateLinear(input_width, 3 * narrow)
        self.predicate = Linear(input_width + ROLESET_WIDTH, 2 * narrow + role_width)
        self.offset = nn.Embedding(2 * DISTANCE_BUCKETS, narrow)
        nn.init.normal_(self.offset.weight, std=0.3)
        self.path = Linear(_PATH_FEATURES, narrow)
        self.bounds = Linear(narrow, 2 * (_PAIR_WIDTH + 1))
        self.depth_cost = nn.Parameter(torch.ones(1))
        self.candidate = Linear(2 * narrow, role_width)
        self.evidence = Linear(2 + _PATH_FEATURES, role_width)

    def forward(
        self,
        states: Tensor,  # [batch, words, input_width]
        lengths: Tensor,  # [batch]
        rows: Tensor,  # [frames]: the sentence of each frame
        predicates: Tensor,  # [frames]: the position of its predicate
        rolesets: Tensor,  # [frames, roleset width]
        favoured: Tensor | None = None,  # [frames, first, last]: spans that must be candidates
    ) -> ArgumentScores:
        size, narrow, at = states.shape[1], self.narrow, predicates[:, None]
        words = torch.arange(size, device=states.device)
        frames = torch.arange(len(rows), device=states.device)[:, None]
        phrases = self._phrases(states, lengths)
        real = span_mask(lengths, size)

        # covering[batch, a, b] is the expected number of phrases that hold the words a to b.
        chances = (phrases.detach().sigmoid() * real).triu(1)
        covering = chances.cumsum(1).flip(2).cumsum(2).flip(2)
        shared = covering[rows[:, None], torch.minimum(words, at), torch.maximum(words, at)]
        depth = covering.diagonal(dim1=1, dim2=2)[rows]  # [frames, words], as is `shared`
        own_depth = depth.gather(1, at)
        path = path_features((own_depth - shared).clamp_min(0), (depth - shared).clamp_min(0))

        predicate = self.predicate(torch.cat([pick(states, rows, predicates), rolesets], dim=-1))
        shift, gate, summary = predicate[:, None].tensor_split([narrow, 2 * narrow], -1)
        plain, gated, step = self.word(states).float().chunk(3, dim=-1)
        sums = (0.25 * step.tanh()).cumsum(1)
        offsets = words - at
        side = offsets.sign()
        between = ((sums[rows] - pick(sums, rows, predicates)[:, None]) * side[..., None]).tanh()
        offset = self.offset(distance_bucket(offsets.abs()) + DISTANCE_BUCKETS * (offsets < 0))
        inputs = plain[rows] + shift + gated[rows] * gate.tanh() + between + offset
        context = self.dropout(gelu(inputs + self.path(path)))  # [frames, words, narrow]

        starts, ends = self.bounds(context).float().chunk(2, dim=-1)
        pairs = starts[..., 1:] @ ends[..., 1:].transpose(1, 2)
        phrase = nn.functional.logsigmoid(phrases).index_select(0, rows)
        # The phrases that hold both a span and the predicate; then those over the span alone.
        common = torch.where(side[:, :, None] < 0, shared[:, :, None], shared[:, None, :])
        buried = ((covering - chances)[rows] - common).clamp(0, 4)
        arguments = pairs + starts[..., :1] + ends[:, None, :, 0] + 0.5 * phrase
        possible = real[rows] & (side[:, :, None] * side[:, None, :] > 0)
        arguments = (arguments - self.depth_cost * buried).masked_fill(~possible, IMPOSSIBLE)

        candidates = self._candidates(arguments, favoured)
        strength, phrase, common, buried = (
            table.flatten(1).gather(1, candidates) for table in (arguments, phrase, common, buried)
        )
        first, last = candidates // size, candidates % size
        signs = torch.stack([strength.sigmoid(), phrase.exp()], dim=-1)
        evidence = torch.cat([signs, path_features((own_depth - common).clamp_min(0), buried)], -1)
        edges = torch.cat([pick(context, frames, first), pick(context, frames, last)], dim=-1)
        hidden = (
            self.candidate(edges)
            + self._content(states, rows[:, None], first, last)
            + self.evidence(evidence.detach())
            + summary
        )
        return ArgumentScores(phrases, arguments, candidates, self._roles(hidden, strength))
