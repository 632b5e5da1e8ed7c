"""Loss modules as users write them, sound and faulty."""

import torch
from torch import nn

import marjapussi_env as mp

SEEN = []
STRENGTH = 1.0


class Unchanged(nn.Module):
    def __init__(self, rules, network):
        super().__init__()
        self.network = network

    def forward(self, batch, terms):
        return terms


class Guessing(nn.Module):
    """Guesses who holds each card, with a head of its own, and keeps statistics of its own minibatches."""

    def __init__(self, rules, network):
        super().__init__()
        self.head = nn.Sequential(nn.Flatten(), nn.LazyBatchNorm1d(), nn.Dropout(0.1), nn.LazyLinear(36 * 5))
        self.register_buffer("steps", torch.tensor(0))

    def forward(self, batch, terms):
        guesses = self.head(batch.features).unflatten(1, (5, 36))
        errors = nn.functional.cross_entropy(guesses, batch.holders + 1, reduction="none")
        return {**terms, "guess": STRENGTH * errors.mean(1), "steps": self.steps.expand(len(batch)).float()}

    def after_step(self, network):
        self.steps += 1


class Watching(nn.Module):
    """Keeps each minibatch, with the policies of the network and of one that takes other inputs."""

    def __init__(self, rules, network):
        super().__init__()
        self.network = network
        self.teacher = mp.load_agent("pretrained-v1", rules).model.network

    def forward(self, batch, terms):
        with torch.no_grad():
            SEEN.append((batch, terms, batch.log_policy_of(self.network), batch.log_policy_of(self.teacher)))
        return terms


class Faulty(nn.Module):
    def __init__(self, rules, network, fault):
        super().__init__()
        self.fault = fault

    def forward(self, batch, terms):
        policy = terms["policy"]
        return {
            "column": lambda: {**terms, "mine": policy[:, None]},
            "mean": lambda: {**terms, "mine": policy.mean()},
            "number": lambda: {**terms, "mine": 0.5},
            "nan": lambda: {**terms, "mine": policy * torch.nan},
            "nan at the end": lambda: {**terms, "mine": policy / (1 - batch.progress)},
            "nan for a while": lambda: {**terms, "mine": policy * (torch.nan if 0.2 < batch.progress < 0.3 else 1)},
            "root of zero": lambda: {**terms, "mine": (policy - policy.detach()).abs().sqrt()},
            "total": lambda: sum(terms.values()),
            "nothing to learn": lambda: {"mine": policy.detach()},
            "raises": lambda: batch.hands,
            "after_step": lambda: terms,
        }[self.fault]()

    def after_step(self, network):
        if self.fault == "after_step":
            raise KeyError("late")


def function(rules, network):
    return lambda batch, terms: terms
