"""95% intervals."""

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


def seed_margin(rates: ArrayLike) -> float:
    """Half the width of Student's interval for the mean of at least two models' rates."""
    from scipy.special import stdtrit

    values = np.asarray(rates, np.float64)
    return float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values)))
