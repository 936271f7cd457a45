"""The two syntactic distances, and the loss that ranks them."""

import torch
from torch import Tensor, nn

from ..layers.basic import with_previous


class DistanceHead(nn.Module):
    """For the gap before each word t: D_l = sigmoid(a · u_t[:H/2] + b) and D_g = v · u_t + c.

    Over a causal encoder u_t is the word's state, as in the paper. Otherwise it is a hidden
    layer over the words on both sides of the gap.
    """

    def __init__(self, input_width: int, causal: bool, hidden_width: int = 128) -> None:
        super().__init__()
        self.gap = None if causal else nn.Linear(2 * input_width, hidden_width)
        width = input_width if causal else hidden_width
        self.latent = nn.Linear(width // 2, 1)
        self.height = nn.Linear(width, 1)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of D_l [batch, words], and D_g [batch, words - 1]."""
        if self.gap is not None:
            states = self.gap(with_previous(states)).relu()
        latent = self.latent(states[..., : self.latent.in_features])
        return latent[..., 0].float(), self.height(states)[:, 1:, 0].float()


def rank_loss(predicted: Tensor, targets: Tensor, real: Tensor) -> Tensor:
    """The mean of max(0, 1 - (d_i - d_j)) over the pairs with t_i > t_j. All are [batch, gaps].

    Pass D_l as logits: values inside (0, 1) could never meet the margin.
    """
    ordered = (targets[:, :, None] > targets[:, None, :]) & real[:, :, None] & real[:, None, :]
    hinge = torch.relu(1 - (predicted[:, :, None] - predicted[:, None, :]))
    return (hinge * ordered).sum() / ordered.sum().clamp_min(1)
