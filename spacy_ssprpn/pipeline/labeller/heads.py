"""The role labeller's head: predicates, rolesets, candidate spans and their roles."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..layers.basic import (
    DISTANCE_BUCKETS,
    BiLstm,
    Dropout,
    Linear,
    StateLinear,
    distance_bucket,
    gelu,
    length_mask,
    pick,
)
from ..layers.spans import SpanEdges, SpanScorer, span_mask

CANDIDATES = 12
IMPOSSIBLE = -1e4
WORD_CLASSES = 8
_PAIR_WIDTH = 32
_ROLESET_WIDTH = 48


class PredicateFinder(nn.Module):
    """Whether each word is a predicate, given the word classes that the lexicon has for it."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.project = StateLinear(input_width, width)
        self.word_class = nn.Embedding(WORD_CLASSES, width)
        nn.init.normal_(self.word_class.weight, std=0.1)
        self.output = Linear(width, 1)

    def forward(self, states: Tensor, word_classes: Tensor) -> Tensor:
        """Logits, [batch, words]."""
        hidden = gelu(self.project(states) + self.word_class(word_classes))
        return self.output(hidden)[..., 0].float()


class RolesetFeatures(nn.Embedding):
    rate_scale = 1.0  # the learning rate as a multiple of the head's


class RolesetChooser(nn.Module):
    """A roleset is the sum of its features, so that unseen ones can be chosen too."""

    def __init__(self, input_width: int, features: int) -> None:
        super().__init__()
        self.features = RolesetFeatures(features, _ROLESET_WIDTH, padding_idx=0)
        with torch.no_grad():
            self.features.weight.mul_(0.02)
        self.query = Linear(input_width, _ROLESET_WIDTH)

    def forward(
        self,
        predicates: Tensor,  # [frames, input_width]
        features: Tensor,  # [distinct choices, features]; the first row is padding
        choices: Tensor,  # [frames, rolesets]: rows of `features`
    ) -> tuple[Tensor, Tensor]:
        """Logits [frames, rolesets], and the expected roleset vector [frames, roleset width]."""
        vectors = nn.functional.embedding(choices, self.features(features).sum(dim=1))
        logits = (vectors * self.query(predicates)[:, None]).sum(dim=-1)
        logits = logits.masked_fill(choices == 0, IMPOSSIBLE)
        return logits, (logits.softmax(dim=1).detach()[..., None] * vectors).sum(dim=1)


class ArgumentScores(NamedTuple):
    phrases: Tensor  # [batch, first, last]: logit that a span is a phrase
    arguments: Tensor  # [frames, first, last]: logit that a span is an argument
    candidates: Tensor  # [frames, candidates]: first * words + last
    roles: Tensor  # [frames, candidates, roles]: logits, null first


class ArgumentScorer(nn.Module):
    """Picks the likeliest spans for each predicate and lets them compete for the roles.

    Only a narrow BiLSTM runs once a predicate; all that is wide runs once a sentence.
    """

    def __init__(self, input_width: int, width: int, roles: int, dropout: float) -> None:
        super().__init__()
        self.width = width
        role_width = 3 * width // 2
        self.phrase_edges = SpanEdges(input_width, width)
        self.phrases = SpanScorer(width)
        self.word = StateLinear(input_width, 2 * width)
        self.predicate = Linear(input_width + _ROLESET_WIDTH, 2 * width + role_width)
        self.offset = nn.Embedding(2 * DISTANCE_BUCKETS, width)
        nn.init.normal_(self.offset.weight, std=0.5)
        self.context = BiLstm(width, 2 * width)
        self.bounds = Linear(2 * width, 2 * (_PAIR_WIDTH + 1))
        self.content = StateLinear(input_width, 2 * role_width)
        self.candidate = Linear(4 * width, role_width)
        self.evidence = Linear(2, role_width)
        self.competition = _Competition(role_width, dropout)
        self.output = Linear(role_width, roles)
        self.dropout = Dropout(dropout)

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
        phrases = self.phrases(*self.phrase_edges(states, length_mask(lengths, size)))

        predicate = self.predicate(torch.cat([pick(states, rows, predicates), rolesets], dim=-1))
        shift, gate, summary = predicate[:, None].tensor_split([self.width, 2 * self.width], -1)
        plain, gated = self.word(states).index_select(0, rows).chunk(2, dim=-1)
        offsets = words - predicates[:, None]  # [frames, words]
        offset = self.offset(distance_bucket(offsets.abs()) + DISTANCE_BUCKETS * (offsets < 0))
        inputs = (plain + shift).add_(gated * gate.tanh()).add_(offset.to(plain.dtype))
        context = self.dropout(self.context(inputs, lengths[rows]))  # [frames, words, 2 width]

        starts, ends = self.bounds(context).float().chunk(2, dim=-1)
        pairs = starts[..., 1:] @ ends[..., 1:].transpose(1, 2)
        phrase = nn.functional.logsigmoid(phrases).index_select(0, rows)
        arguments = pairs + starts[..., :1] + ends[:, None, :, 0] + 0.5 * phrase
        same_side = offsets.sign()[:, :, None] * offsets.sign()[:, None, :] > 0
        arguments = arguments.masked_fill(~(span_mask(lengths[rows], size) & same_side), IMPOSSIBLE)

        ranking = arguments.detach() if favoured is None else arguments.detach() + 100 * favoured
        candidates = ranking.flatten(1).topk(min(CANDIDATES, size * size)).indices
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
        roles = self.output(self.competition(hidden, strength > IMPOSSIBLE)).float()
        roles = torch.cat([roles[..., :1] - strength[..., None], roles[..., 1:]], dim=-1)
        return ArgumentScores(phrases, arguments, candidates, roles)

    def _content(self, states: Tensor, rows: Tensor, first: Tensor, last: Tensor) -> Tensor:
        """The first word of each candidate, often its preposition, plus the mean of its words."""
        opening, body = self.content(states).float().chunk(2, dim=-1)
        sums = nn.functional.pad(body.cumsum(dim=1), (0, 0, 1, 0))
        total = pick(sums, rows, last + 1) - pick(sums, rows, first)
        return pick(opening, rows, first) + total / (last - first + 1).clamp_min(1)[..., None]


class _Competition(nn.Module):
    """One self-attention layer across the candidates of a predicate."""

    def __init__(self, width: int, dropout: float, heads: int = 4) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.query_key_value = Linear(width, 3 * (width // 2))
        self.mix = Linear(width + width // 2, width)
        self.dropout = Dropout(dropout)

    def forward(self, hidden: Tensor, real: Tensor) -> Tensor:
        """[frames, candidates, width], in and out."""
        hidden = self.dropout(self.norm(gelu(hidden)))
        projected = self.query_key_value(hidden).float().unflatten(-1, (3, self.heads, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4)  # [frames, heads, candidates, d]
        with torch.autocast(hidden.device.type, enabled=False):
            bias = IMPOSSIBLE * (~real)[:, None, None, :].float()
            rivals = nn.functional.scaled_dot_product_attention(query, key, value, bias)
        mixed = self.mix(torch.cat([hidden, rivals.transpose(1, 2).flatten(2)], dim=-1))
        return hidden + self.dropout(gelu(mixed))
