"""Scores arguments with a BiLSTM. Only labellers that earlier releases stored have this scorer."""

import torch
from torch import Tensor, nn

from ..layers.basic import DISTANCE_BUCKETS, BiLstm, Linear, StateLinear, offset_bucket, pick
from ..layers.spans import span_mask
from .arguments import IMPOSSIBLE, ROLESET_WIDTH, ArgumentScorer, ArgumentScores

_PAIR_WIDTH = 32


class RecurrentScorer(ArgumentScorer):
    """Reads the sentence once for each predicate."""

    most_candidates = 12

    def __init__(self, input_width: int, width: int, roles: int, dropout: float) -> None:
        super().__init__(input_width, width, roles, dropout)
        self.width = width
        self.word = StateLinear(input_width, 2 * width)
        self.predicate = Linear(input_width + ROLESET_WIDTH, 2 * width + self.role_width)
        self.offset = nn.Embedding(2 * DISTANCE_BUCKETS, width)
        self.context = BiLstm(width, 2 * width)
        self.bounds = Linear(2 * width, 2 * (_PAIR_WIDTH + 1))
        self.candidate = Linear(4 * width, self.role_width)
        self.evidence = Linear(2, self.role_width)
        # A checkpoint keeps the optimiser's state by position, so these go last, in this order.
        for name in ("content", "candidate", "evidence", "competition", "output"):
            self._modules[name] = self._modules.pop(name)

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
        words = torch.arange(size, device=states.device)
        phrases = self._phrases(states, lengths)

        predicate = self.predicate(torch.cat([pick(states, rows, predicates), rolesets], dim=-1))
        shift, gate, summary = predicate[:, None].tensor_split([self.width, 2 * self.width], -1)
        plain, gated = self.word(states).index_select(0, rows).chunk(2, dim=-1)
        offsets = words - predicates[:, None]  # [frames, words]
        offset = self.offset(offset_bucket(offsets))
        inputs = (plain + shift).add_(gated * gate.tanh()).add_(offset.to(plain.dtype))
        context = self.dropout(self.context(inputs, lengths[rows]))  # [frames, words, 2 width]

        starts, ends = self.bounds(context).float().chunk(2, dim=-1)
        pairs = starts[..., 1:] @ ends[..., 1:].transpose(1, 2)
        phrase = nn.functional.logsigmoid(phrases).index_select(0, rows)
        arguments = pairs + starts[..., :1] + ends[:, None, :, 0] + 0.5 * phrase
        same_side = offsets.sign()[:, :, None] * offsets.sign()[:, None, :] > 0
        arguments = arguments.masked_fill(~(span_mask(lengths[rows], size) & same_side), IMPOSSIBLE)

        candidates = self._candidates(arguments, favoured)
        strength = arguments.flatten(1).gather(1, candidates)  # [frames, candidates]
        first, last = candidates // size, candidates % size
        frames = torch.arange(len(rows), device=states.device)[:, None]
        edges = torch.cat([pick(context, frames, first), pick(context, frames, last)], dim=-1)
        evidence = torch.stack([strength.sigmoid(), phrase.flatten(1).gather(1, candidates).exp()])
        hidden = (
            self.candidate(edges)
            + self._content(states, rows[:, None], first, last)
            + self.evidence(evidence.detach().permute(1, 2, 0))
            + summary
        )
        return ArgumentScores(phrases, arguments, candidates, self._roles(hidden, strength))
