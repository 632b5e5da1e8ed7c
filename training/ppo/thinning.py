"""Importance sampling of the decisions to learn from. A trained policy is sure of most moves, which teach it little."""

import numpy as np
from numpy.typing import NDArray

_EVEN_PART = 0.4  # of the share, spread over all decisions alike, because the critic learns from every one


def thin(
    importance: NDArray[np.float32], share: float, rng: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The indices of about `share` of the rows, shuffled and favouring high `importance`, and every row's weight.

    A weight is inverse to its row's chance of being kept, so the weighted mean of the kept rows estimates that of all.
    """
    rows = rng.permutation(len(importance))
    if share == 1 or not 0 < importance.sum() < np.inf:  # a diverged critic must reach the loss, which stops the run
        return rows, np.ones_like(importance)
    chances = np.minimum(share * (_EVEN_PART + (1 - _EVEN_PART) * importance / importance.mean()), 1)
    kept = rows[rng.random(len(rows)) < chances[rows]]
    return kept, len(kept) / len(rows) / chances
