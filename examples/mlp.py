"""A plain MLP over the observation. From a clone: `marjapussi train examples/mlp.toml`."""

from torch import Tensor, nn

import marjapussi_env as mp


class Mlp(nn.Module):
    def __init__(self, inputs: int, actions: int, hidden: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, actions)
        )

    def forward(self, observation: Tensor) -> Tensor:
        return self.layers(observation.log1p())  # most inputs are 0 or 1, but some counts go past 100


def make(rules: mp.Rules | mp.HuutopussiRules, hidden: int = 128) -> nn.Module:
    view = mp.Game(rules, seed=0).view(0)  # its arrays have this game's sizes
    return Mlp(len(view.observation), len(view.action_mask), hidden)
