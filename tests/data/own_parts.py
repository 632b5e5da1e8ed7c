"""A network, a reward and an agent from one user's module."""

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
        assert torch.distributed.get_rank() == 0, "not here"
        return super().act_batch(views)
