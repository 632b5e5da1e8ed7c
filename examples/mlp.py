"""A plain MLP over the observation. From a clone: `marjapussi train examples/mlp.toml`."""

from torch import Tensor, nn

import marjapussi_env as mp


class Mlp(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(799, hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, 47)
        )

    def forward(self, observation: Tensor) -> Tensor:
        return self.layers(observation.log1p())  # most inputs are 0 or 1, but some counts go up to 120


def make(rules: mp.Rules, hidden: int = 128) -> nn.Module:
    return Mlp(hidden)
