"""Choosing which decisions to learn from. A trained policy is sure of most moves, and those teach it almost nothing."""

import numpy as np
from numpy.typing import NDArray

_EVEN_PART = 0.4  # of the share, spread over all decisions alike, because the critic learns from every one


def thin(
    pulls: NDArray[np.float32], share: float, rng: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """About `share` of the rows, shuffled and favouring those that pull hardest on the policy, and each row's weight.

    A weight undoes its row's chance of being kept, so a weighted mean over the kept rows estimates the mean over all.
    """
    rows = rng.permutation(len(pulls))
    if share == 1 or not 0 < pulls.sum() < np.inf:  # a diverged critic must reach the loss, which stops the run
        return rows, np.ones_like(pulls)
    chances = np.minimum(share * (_EVEN_PART + (1 - _EVEN_PART) * pulls / pulls.mean()), 1)
    kept = rows[rng.random(len(rows)) < chances[rows]]
    return kept, len(kept) / len(rows) / chances
