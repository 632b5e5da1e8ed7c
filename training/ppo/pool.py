"""Past snapshots of the network, as opponents. They stay on the CPU, like any other agent."""

import numpy as np
from torch import nn

from .learner import Learner

POOL_SIZE = 8


class Pool(nn.ModuleList):
    def join(self, learner: Learner, joined: int, rng: np.random.Generator) -> None:
        """Offer the network to the pool, which reservoir sampling keeps uniform over the `joined` earlier offers."""
        slot = joined if joined < POOL_SIZE else int(rng.integers(joined + 1))
        if slot < len(self):
            self[slot].load_state_dict(learner.network.state_dict())

    def draw(self, joined: int, rng: np.random.Generator) -> nn.Module:
        return self[int(rng.integers(min(joined, POOL_SIZE)))]
