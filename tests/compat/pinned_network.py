"""A user's network, for the model and the graph that a release pins. What it computes must never change."""

from torch import nn


class Net(nn.Module):
    def __init__(self, rules):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(799, 4), nn.Tanh(), nn.Linear(4, 47))

    def forward(self, observation):
        return self.layers(observation.log1p())
