"""Scores which words are predicates, and which roleset each predicate has."""

import torch
from torch import Tensor, nn

from ..layers.basic import Linear, StateLinear, gelu
from .arguments import IMPOSSIBLE, ROLESET_WIDTH

WORD_CLASSES = 8


class PredicateFinder(nn.Module):
    """Scores each word as a predicate, given the word classes that the lexicon has for it."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.project = StateLinear(input_width, width)
        self.word_class = nn.Embedding(WORD_CLASSES, width)
        nn.init.normal_(self.word_class.weight, std=0.1)
        self.output = Linear(width, 1)

    def forward(self, states: Tensor, word_classes: Tensor) -> Tensor:
        """Return logits of [batch, words]."""
        hidden = gelu(self.project(states) + self.word_class(word_classes))
        return self.output(hidden)[..., 0].float()


class RolesetFeatures(nn.Embedding):
    rate_scale = 1.0  # the learning rate as a multiple of the head's


class RolesetChooser(nn.Module):
    """Scores rolesets as sums of their features, so that unseen ones can be chosen too."""

    def __init__(self, input_width: int, features: int) -> None:
        super().__init__()
        self.features = RolesetFeatures(features, ROLESET_WIDTH, padding_idx=0)
        with torch.no_grad():
            self.features.weight.mul_(0.02)
        self.query = Linear(input_width, ROLESET_WIDTH)

    def forward(
        self,
        predicates: Tensor,  # [frames, input_width]
        features: Tensor,  # [distinct choices, features]; the first row is padding
        choices: Tensor,  # [frames, rolesets]: rows of `features`
    ) -> tuple[Tensor, Tensor]:
        """Return logits [frames, rolesets], and the expected roleset vector of each frame."""
        vectors = nn.functional.embedding(choices, self.features(features).sum(dim=1))
        logits = (vectors * self.query(predicates)[:, None]).sum(dim=-1)
        logits = logits.masked_fill(choices == 0, IMPOSSIBLE)
        return logits, (logits.softmax(dim=1).detach()[..., None] * vectors).sum(dim=1)
