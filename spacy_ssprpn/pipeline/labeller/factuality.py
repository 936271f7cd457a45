"""A small head gives each predicate the probability that the text says that it happened."""

import base64
from collections.abc import Sequence

import safetensors.torch
import torch
from torch import Tensor, nn

from ..layers.basic import StateLinear, pad_ids
from .network import Place

# The head sees this many words before and after a predicate.
BEFORE, AFTER = 14, 5
_WIDTH, _HEADS, _HIDDEN = 64, 4, 128
# How strongly a refitted projection is held to the old one, for each unit of the states' variance.
_RIDGE = 30.0
# A refitted head is given up if it misses more than this share of what the old one saw.
_MOST_LOST = 0.25


class FactualityHead(nn.Module):
    """Lets a predicate attend to the words around it, and gives a logit for "happened".

    It is trained apart from the labeller, on one encoder's frozen states.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = StateLinear(width, _WIDTH)
        self.query = nn.Linear(_WIDTH, _HEADS * _WIDTH)
        # Each attention head starts with its own reach, and with a preference for earlier words.
        steps = torch.arange(-BEFORE, AFTER + 1)
        slopes = torch.tensor([0.05, 0.15, 0.4, 1.0])[:, None]
        self.distance = nn.Parameter(-slopes * steps.abs() - 2 * (steps > 0))
        self.hidden = nn.Linear((1 + _HEADS) * _WIDTH, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, 1)

    def forward(self, around: Tensor, is_word: Tensor) -> Tensor:
        """Return [predicates] logits from the projected states [predicates, window, width]."""
        own = around[:, BEFORE]
        queries = self.query(own).unflatten(1, (_HEADS, _WIDTH))
        scores = queries @ around.mT / _WIDTH**0.5 + self.distance  # [predicates, heads, window]
        seen = scores.masked_fill(~is_word[:, None], -1e4).softmax(-1) @ around
        return self.output(self.hidden(torch.cat([own, seen.flatten(1)], 1)).relu())[:, 0]

    def probabilities(
        self, states: Tensor, lengths: Sequence[int], places: Sequence[Place]
    ) -> list[float]:
        """Return the probability at each place of a batch of states, [batch, words, width]."""
        rows, centres, ends = pad_ids(
            [(row, at, lengths[row]) for row, at in places], states.device
        ).T
        positions = centres[:, None] + torch.arange(-BEFORE, AFTER + 1, device=states.device)
        is_word = (positions >= 0) & (positions < ends[:, None])
        cells = rows[:, None] * states.shape[1] + positions * is_word
        around = nn.functional.embedding(cells, self.project(states).flatten(0, 1).float())
        return [round(each, 3) for each in self(around, is_word).sigmoid().tolist()]

    def to_text(self) -> str:
        """Return the weights as text, which a labeller keeps among its settings."""
        weights = {name: value.half().cpu() for name, value in self.state_dict().items()}
        return base64.b64encode(safetensors.torch.save(weights)).decode()

    @classmethod
    def from_text(cls, text: str, width: int) -> "FactualityHead":
        """Read the head that `to_text` wrote."""
        head = cls(width)
        head.load_state_dict(safetensors.torch.load(base64.b64decode(text)))
        return head.requires_grad_(False)

    def refitted(self, old_states: Tensor, new_states: Tensor) -> "FactualityHead | None":
        """Return this head for an encoder that training changed, or None if it changed too much.

        The states, [words, width], are of the same words. Only the projection is fitted, by least
        squares, so that the rest of the head sees what it saw before.
        """
        head = self.from_text(self.to_text(), old_states.shape[1])
        weight, old, new = head.project.weight, old_states.float().cpu(), new_states.float().cpu()
        wanted, centred = old @ weight.T, new - new.mean(0)
        missed = wanted - new @ weight.T
        ridge = _RIDGE * centred.var() * torch.eye(new.shape[1])
        weight.add_(torch.linalg.solve(centred.T @ centred + ridge, centred.T @ missed).T)
        missed = wanted - new @ weight.T
        head.project.bias.add_(missed.mean(0))
        return head if missed.var(0).sum() <= _MOST_LOST * wanted.var(0).sum() else None
