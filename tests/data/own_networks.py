"""Networks and a reward as a user would write them, good and bad."""

import numpy as np
import torch
from torch import nn

import marjapussi_env as mp


class Awkward(nn.Module):
    """It has every kind of layer that a trainer could mishandle."""

    inputs = ("observation", "history", "action_mask")

    def __init__(self, rules, hidden=16):
        super().__init__()
        self.moves = nn.Embedding(49, 8, sparse=True)
        self.gru = nn.GRU(8, hidden, batch_first=True)
        self.body = nn.Sequential(nn.LazyLinear(hidden), nn.BatchNorm1d(hidden), nn.ReLU(), nn.Dropout(0.3))
        self.mix, self.tied, self.unused = (nn.Linear(hidden, hidden) for _ in range(3))
        self.tied.weight = self.mix.weight
        self.policy, self.value = nn.Linear(hidden, 47), nn.Linear(hidden, rules.sides)
        self.frozen = nn.Parameter(torch.tensor(np.random.default_rng(0).random(47)), requires_grad=False)

    def forward(self, observation, history, action_mask):
        assert (observation.dtype, history.dtype, action_mask.dtype) == (torch.float32, torch.int64, torch.bool)
        hidden = self.tied(self.mix(self.body(observation) + self.gru(self.moves(history[:, :4, 1] + 1))[1][0]).relu())
        return (self.policy(hidden) + self.frozen).masked_fill(~action_mask, -torch.inf), self.value(hidden)


def hand_only(rules):
    class Local(nn.Linear):
        def encode(self, views):
            return {"hand": views.observation[:, mp.observation_layout()["hand"]] / 1.0}

        def forward(self, hand):
            return super().forward(hand)

    return Local(36, 47)


class Faulty(nn.Module):
    def __init__(self, rules, fault):
        super().__init__()
        self.fault, self.layer = fault, nn.Linear(799, 47)
        if fault == "factory":
            raise KeyError("oops")
        if fault == "inputs":
            self.inputs = ("state",)
        if fault == "encode":
            self.encode = lambda views: {"observation": views.observation[:3]}

    def forward(self, observation):
        logits = self.layer(observation)
        if self.fault == "forward":
            raise KeyError("oops")
        results = {"shape": logits[:, :36], "nan": logits * torch.nan, "values": (logits, logits[:, 0])}
        return results.get(self.fault, {"logits": logits})


def no_module(rules):
    return lambda observation: observation


def mattis(deals):
    return 100 * deals.mattis


def flat_reward(deals):
    return deals.last_trick
