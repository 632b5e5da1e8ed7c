"""95% intervals."""

import math

import numpy as np
from numpy.typing import ArrayLike

Z = 1.959963984540054


def rate_interval(samples: ArrayLike) -> tuple[float, float]:
    """An interval for the mean of independent samples that lie between 0 and 1.

    This is Agresti and Coull's interval with the samples' own variance: z²/2 imagined zeros and as many ones join the
    samples, so that it does not shrink to a point when they are few or all alike.
    """
    values = np.asarray(samples, np.float64)
    size = len(values) + Z**2
    mean = (values.sum() + Z**2 / 2) / size
    variance = (values @ values + Z**2 / 2) / size - mean**2
    half = Z * np.sqrt(variance / size)
    return float(max(mean - half, 0)), float(min(mean + half, 1))


def seed_margin(*groups: ArrayLike) -> float:
    """Half the width of Student's interval for a group's mean rate, or of Welch's for the difference of two groups'."""
    from scipy.special import stdtrit

    sizes = np.array([np.size(rates) for rates in groups])
    variances = np.array([np.var(np.asarray(rates), ddof=1) for rates in groups]) / sizes
    if not variances.any():
        return 0.0
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    return float(stdtrit(freedom, 0.975) * np.sqrt(variances.sum()))


def mean_interval_over_seeds(samples: ArrayLike, margin: float) -> tuple[float, float, float]:
    """The samples' mean and its interval, widened by an independent margin for the training seeds."""
    mean, (low, high) = float(np.mean(np.asarray(samples))), rate_interval(samples)
    return mean, max(mean - math.hypot(mean - low, margin), 0), min(mean + math.hypot(high - mean, margin), 1)
