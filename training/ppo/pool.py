"""The opponent pool: past snapshots of the network. They stay on the CPU, like any other agent."""

import numpy as np
from torch import nn

from .learner import Learner

POOL_SIZE = 8


class Pool(nn.ModuleList):
    """Up to `POOL_SIZE` past networks, a uniform sample of those that were offered."""

    def offer(self, learner: Learner, offered: int, rng: np.random.Generator) -> None:
        """Add a copy of the learner's network by reservoir sampling. `offered` counts the earlier offers."""
        slot = offered if offered < POOL_SIZE else int(rng.integers(offered + 1))
        if slot < len(self):
            self[slot].load_state_dict(learner.network.state_dict())

    def draw(self, offered: int, rng: np.random.Generator) -> nn.Module:
        """A random one of the networks that the pool holds after so many offers."""
        return self[int(rng.integers(min(offered, POOL_SIZE)))]
