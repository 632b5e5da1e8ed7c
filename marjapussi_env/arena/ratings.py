"""Bradley-Terry ratings on the Elo scale.

An agent of strength `a`, on one side against strength `b` on each of the others, wins with the chance
`a / (a + (sides - 1) * b)`. With two sides that is Bradley and Terry's model, and with three it is Luce's extension.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
ELO = 400 / np.log(10)
_RESAMPLES = 1000
_PRIOR = 0.5  # Jeffreys': half a won set and half a lost one in each pairing keep a clean sweep's rating finite


def fit(pairs: NDArray[np.int64], won: Floats, lost: Floats, sides: int) -> Floats:
    """Ratings with a mean of 0. `won` and `lost` are the weight of results for the first agent of each pair."""
    agents = pairs.max() + 1
    design = np.eye(agents)[pairs[:, 0]] - np.eye(agents)[pairs[:, 1]]
    strengths = np.zeros(agents)
    for _ in range(200):  # Newton's method, with bounded steps
        chance = 1 / (1 + (sides - 1) * np.exp(-design @ strengths))
        curvature = design.T * ((won + lost) * chance * (1 - chance)) @ design
        step = np.linalg.solve(curvature + 1 / agents, design.T @ (won - (won + lost) * chance))
        strengths += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            break
    return ELO * (strengths - strengths.mean())


def rate(pairs: NDArray[np.int64], outcomes: Floats, sides: int) -> tuple[Floats, Floats, Floats]:
    """Ratings and their 95% intervals, from outcomes of shape (pairs, sets).

    The intervals are a Bayesian bootstrap. All pairs play the same shuffles, so a set is reweighted in all at once.
    """
    rng, sets = np.random.default_rng(0), outcomes.shape[1]
    resampled = []
    for _ in range(_RESAMPLES):
        weights, prior = rng.exponential(size=(sets,)), rng.gamma(_PRIOR, size=(2, len(pairs))) + 1e-6
        won = outcomes @ weights
        resampled.append(fit(pairs, won + prior[0], weights.sum() - won + prior[1], sides))
    won = outcomes.sum(axis=1)
    low, high = np.quantile(resampled, [0.025, 0.975], axis=0)
    return fit(pairs, won + _PRIOR, sets - won + _PRIOR, sides), low, high
