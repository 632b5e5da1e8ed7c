"""A small transformer over the deal's moves. From a clone: `marjapussi train examples/transformer.toml`."""

import torch
from torch import Tensor, nn

import marjapussi_env as mp


class Transformer(nn.Module):
    inputs = ("observation", "history")

    def __init__(self, inputs: int, actions: int, moves: int, hidden: int, width: int, layers: int) -> None:
        super().__init__()
        self.seats, self.actions = nn.Embedding(4, width), nn.Embedding(actions + 1, width)  # one for a face-down card
        self.places = nn.Embedding(moves, width)
        self.view = nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU())
        self.first = nn.Linear(hidden, width)
        layer = nn.TransformerEncoderLayer(width, 2, 2 * width, dropout=0.0, batch_first=True, norm_first=True)
        self.encoder = nn.TransformerEncoder(layer, layers, enable_nested_tensor=False)
        self.head = nn.Sequential(nn.Linear(hidden + width, hidden), nn.ReLU(), nn.Linear(hidden, actions))

    def forward(self, observation: Tensor, history: Tensor) -> Tensor:
        padding = history[..., 1] < 0
        seats, actions = history.clamp(min=0).unbind(2)
        view, moves = self.view(observation.log1p()), self.seats(seats) + self.actions(actions) + self.places.weight
        # The observation is the first token, which gathers what it needs from the moves.
        tokens = torch.cat([self.first(view)[:, None], moves], 1)
        encoded = self.encoder(tokens, src_key_padding_mask=nn.functional.pad(padding, (1, 0)))
        return self.head(torch.cat([view, encoded[:, 0]], 1))


def make(rules: mp.Rules | mp.HuutopussiRules, hidden: int = 128, width: int = 16, layers: int = 1) -> nn.Module:
    view = mp.Game(rules, seed=0).view(0)  # its arrays have this game's sizes
    return Transformer(len(view.observation), len(view.action_mask), len(view.history), hidden, width, layers)
