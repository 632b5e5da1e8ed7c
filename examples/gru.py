"""A GRU over the deal's moves, beside the observation. From a clone: `marjapussi train examples/gru.toml`."""

import torch
from torch import Tensor, nn

import marjapussi_env as mp


class Gru(nn.Module):
    inputs = ("observation", "history")

    def __init__(self, hidden: int, memory: int) -> None:
        super().__init__()
        self.moves = nn.Embedding(1 + 4 * 48, memory)  # a start token, and each action of each seat
        self.gru = nn.GRU(memory, memory, batch_first=True)
        self.head = nn.Sequential(
            nn.Linear(799 + memory, hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, 47)
        )

    def forward(self, observation: Tensor, history: Tensor) -> Tensor:
        seats, actions = history.unbind(2)
        lengths = (actions >= 0).sum(1)  # the rest is padded with -1
        tokens = nn.functional.pad((1 + 48 * seats + actions).clamp(min=0), (1, 0))
        states, _ = self.gru(self.moves(tokens[:, : lengths.max() + 1]))
        latest = states[torch.arange(states.shape[0], device=states.device), lengths]
        return self.head(torch.cat([observation.log1p(), latest], 1))


def make(rules: mp.Rules, hidden: int = 128, memory: int = 16) -> nn.Module:
    return Gru(hidden, memory)
