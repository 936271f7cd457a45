"""Predicts SS-PRPN's two syntactic distances, which tell where a sentence splits first."""

from torch import Tensor, nn

from ..layers.basic import with_previous


class DistanceHead(nn.Module):
    """Gives the gap before word t the distances D_l = sigmoid(a · u[:H/2] + b) and D_g = v · u + c.

    Over a causal encoder u is the word's state, as in the paper. Otherwise it is a hidden layer
    over the words on both sides of the gap.
    """

    def __init__(self, input_width: int, causal: bool, hidden_width: int = 128) -> None:
        super().__init__()
        self.gap = None if causal else nn.Linear(2 * input_width, hidden_width)
        width = input_width if causal else hidden_width
        self.latent = nn.Linear(width // 2, 1)
        self.height = nn.Linear(width, 1)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits of D_l as [batch, words], and D_g as [batch, words - 1]."""
        if self.gap is not None:
            states = self.gap(with_previous(states)).relu()
        latent = self.latent(states[..., : self.latent.in_features])
        return latent[..., 0].float(), self.height(states)[:, 1:, 0].float()
