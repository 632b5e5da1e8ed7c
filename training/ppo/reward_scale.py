"""Reward normalisation to the size of a change in winning chance, so that one set of loss weights suits any reward."""

import torch
from torch import Tensor, nn

_USUAL_SIZE = 0.2


class RewardScale(nn.Module):
    """The running root mean square of all episodes' rewards so far."""

    moments: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("moments", torch.zeros(2, dtype=torch.float64))

    def updated(self, squares: float, count: float) -> float:
        """Add a batch's sum of squares and count, and return the factor for its rewards."""
        self.moments += self.moments.new_tensor([squares, count])
        squares, count = self.moments.tolist()
        return _USUAL_SIZE * (count / squares) ** 0.5 if squares else 1.0
