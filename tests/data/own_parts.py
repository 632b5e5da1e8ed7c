"""A network, a reward and an agent from one user's module."""

import numpy as np
import torch


def network(rules):
    class Net(torch.nn.Linear):
        def forward(self, observation):
            return super().forward(observation)

    return Net(799, 47)


def reward(deals):
    return deals.points - deals.points.mean(1, keepdims=True)


class Lowest:
    def __init__(self, rules, seed):
        pass

    def act_batch(self, views):
        return views.action_mask.argmax(axis=1)


class FailsInWorkers(Lowest):
    def act_batch(self, views):
        assert not torch.distributed.is_initialized() or torch.distributed.get_rank() == 0, "not here"
        return super().act_batch(views)


class Unseeded(Lowest):
    def act_batch(self, views):
        return (views.action_mask * (1 + np.random.default_rng().random(views.action_mask.shape))).argmax(axis=1)


class WithFeatures(torch.nn.Module):
    def __init__(self, rules):
        super().__init__()
        self.features, self.logits = torch.nn.Linear(799, 8), torch.nn.Linear(8, 47)

    def forward(self, observation):
        features = self.features(observation)
        return self.logits(features), None, features[:, None].expand(-1, 4, -1)
