"""A GRU over the deal's moves, beside the observation. From a clone: `marjapussi train examples/gru.toml`."""

import torch
from torch import Tensor, nn

import marjapussi_env as mp


class Gru(nn.Module):
    inputs = ("observation", "history")

    def __init__(self, inputs: int, actions: int, hidden: int, memory: int) -> None:
        super().__init__()
        self.kinds = actions + 1  # of moves, with one for a card that was laid face down
        self.moves = nn.Embedding(1 + 4 * self.kinds, memory)  # a start token, and each action of each seat
        self.gru = nn.GRU(memory, memory, batch_first=True)
        self.head = nn.Sequential(
            nn.Linear(inputs + memory, hidden),
            nn.ReLU(),
            nn.Linear(hidden, hidden),
            nn.ReLU(),
            nn.Linear(hidden, actions),
        )

    def forward(self, observation: Tensor, history: Tensor) -> Tensor:
        seats, actions = history.unbind(2)
        lengths = (actions >= 0).sum(1)  # the rest is padded with -1
        tokens = nn.functional.pad((1 + self.kinds * seats + actions).clamp(min=0), (1, 0))
        states, _ = self.gru(self.moves(tokens[:, : lengths.max() + 1]))
        latest = states[torch.arange(states.shape[0], device=states.device), lengths]
        return self.head(torch.cat([observation.log1p(), latest], 1))


def make(rules: mp.Rules | mp.HuutopussiRules, hidden: int = 128, memory: int = 16) -> nn.Module:
    view = mp.Game(rules, seed=0).view(0)  # its arrays have this game's sizes
    return Gru(len(view.observation), len(view.action_mask), hidden, memory)
