"""The 95% confidence intervals of the arena's figures."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Z = 1.959963984540054
Rate = tuple[float, float, float]  # a figure, and the ends of its interval


def margin_of(rate: float, low: float, high: float) -> float:
    """How far an interval reaches on its longer side."""
    return max(rate - low, high - rate)


def ratio_interval(
    hits: float, trials: float, hits_squared: float, products: float, trials_squared: float
) -> tuple[float, float]:
    """An interval for hits / trials, from sums over independent samples that each hold any number of trials.

    This is Agresti and Coull's interval with the samples' own variance: z²/2 imagined misses and as many hits join the
    samples, so that it does not shrink to a point when they are few or all alike.
    """
    imagined, size = Z**2 / 2, trials + Z**2
    rate = (hits + imagined) / size
    spread = hits_squared - 2 * rate * products + rate**2 * trials_squared + imagined * (rate**2 + (1 - rate) ** 2)
    half = Z * math.sqrt(spread) / size
    return float(max(rate - half, 0)), float(min(rate + half, 1))


def ratio_margin(
    total: float, trials: float, total_squared: float, products: float, trials_squared: float, most: float
) -> float:
    """Half the width of an interval for total / trials, from the same sums as `ratio_interval`, by the delta method.

    It takes Student's factor for Kish's effective number of samples. `most` bounds one trial's value either way. Two
    imagined trials lie so far from the mean, which keeps a width when the samples are all alike.
    """
    from scipy.special import stdtrit

    mean, samples = total / trials, trials**2 / trials_squared
    if samples < 1.5:  # too few to show a spread
        return 2 * most
    spread = max(total_squared - 2 * mean * products + mean**2 * trials_squared, 0) * samples / (samples - 1)
    return math.sqrt(stdtrit(samples - 1, 0.975) ** 2 * spread + 2 * (Z * most) ** 2) / trials


def rate_interval(samples: ArrayLike) -> tuple[float, float]:
    """An interval for the mean of independent samples that lie between 0 and 1."""
    values = np.asarray(samples, np.float64)
    return ratio_interval(values.sum(), len(values), float(values @ values), values.sum(), len(values))


def mean_over_sets(samples: ArrayLike, step: float, lowest: float = 0.0) -> Rate:
    """The mean with Student's interval, for samples that each average several results of one duplicate set.

    `step` is what one match changes a sample by. Two imagined samples lie one `step` from the mean, one each way, so
    that the interval keeps a width when the real ones are all alike.
    """
    from scipy.special import stdtrit

    values = np.asarray(samples, np.float64)
    mean, freedom = float(values.mean()), len(values) + 1
    variance = (((values - mean) ** 2).sum() + 2 * step**2) / freedom
    half = float(stdtrit(freedom, 0.975) * math.sqrt(variance / len(values)))
    return mean, max(mean - half, lowest), min(mean + half, 1.0)


def paired_difference(differences: ArrayLike, step: float) -> Rate:
    """The mean of each set's difference between two win rates, with its paired interval."""
    return mean_over_sets(differences, step, lowest=-1.0)


def seed_margin(*groups: ArrayLike) -> float:
    """Half the width of Student's interval for a group's mean rate, or of Welch's for the difference of two groups'."""
    from scipy.special import stdtrit

    sizes = np.array([np.size(rates) for rates in groups])
    variances = np.array([np.var(np.asarray(rates), ddof=1) for rates in groups]) / sizes
    if not variances.any():
        return 0.0
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    return float(stdtrit(freedom, 0.975) * np.sqrt(variances.sum()))


def mean_over_seeds(rates: ArrayLike) -> Rate:
    """The mean of several runs' rates, with Student's interval. It covers the shuffles if each run had its own."""
    mean, margin = float(np.mean(np.asarray(rates))), seed_margin(rates)
    return mean, max(mean - margin, 0.0), min(mean + margin, 1.0)


def mean_interval_over_seeds(samples: ArrayLike, margin: float) -> tuple[float, float, float]:
    """The samples' mean and its interval, widened by an independent margin for the training seeds."""
    mean, (low, high) = float(np.mean(np.asarray(samples))), rate_interval(samples)
    return mean, max(mean - math.hypot(mean - low, margin), 0), min(mean + math.hypot(high - mean, margin), 1)


def seeds_less_model(differences: ArrayLike, group: NDArray[np.float64], step: float) -> Rate:
    """A group's lead over one model, from each set's difference and the group's outcomes as (models, sets).

    The variance over the seeds already includes the model-by-set interaction, so that is taken out of the paired one.
    """
    mean, low, high = paired_difference(differences, step)
    models, sets = group.shape
    own_luck = group - group.mean(axis=0) - group.mean(axis=1, keepdims=True) + group.mean()
    counted = Z**2 * (own_luck**2).sum() / max((models - 1) * (sets - 1), 1) / group.size
    half = math.sqrt(seed_margin(group.mean(axis=1)) ** 2 + max(margin_of(mean, low, high) ** 2 - counted, 0))
    return mean, max(mean - half, -1.0), min(mean + half, 1.0)
