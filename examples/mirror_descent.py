"""Magnetic mirror descent (Sokota et al., 2023) as a loss: `marjapussi train examples/mirror_descent.toml`.

It climbs the advantage, less two KL divergences: one from the policy that played the games, which takes the place of
PPO's clipping, and one from a *magnet*, which damps the cycles of self-play. Here the magnet trails the network.
"""

import copy
from typing import Any

from torch import Tensor, nn

import marjapussi_env as mp


class Magnet(nn.Module):
    def __init__(
        self, rules: mp.Rules, network: nn.Module, weight: float = 0.05, proximity: float = 0.5, drift: float = 0.01
    ) -> None:
        """`weight` is the magnet's pull, and `proximity` the old policy's. The magnet moves by `drift` at each step."""
        super().__init__()
        self.weight, self.proximity, self.drift = weight, proximity, drift
        self.reference = copy.deepcopy(network).requires_grad_(False)

    def forward(self, batch: Any, terms: dict[str, Tensor]) -> dict[str, Tensor]:
        log_ratio = batch.log_policy.gather(1, batch.actions[:, None])[:, 0] - batch.old_log_probabilities
        ratio = log_ratio.exp()
        from_magnet = batch.log_policy.exp() * (batch.log_policy - batch.log_policy_of(self.reference))
        return {
            **terms,
            "policy": -ratio * batch.advantages,
            # KL(new, old), estimated from the old policy's moves.
            "proximity": self.proximity * (ratio * log_ratio - ratio + 1),
            "magnet": self.weight * from_magnet.sum(1),
        }

    def after_step(self, network: nn.Module) -> None:
        for magnet, weight in zip(self.reference.parameters(), network.parameters(), strict=True):
            magnet.lerp_(weight, self.drift)
