"""Sums of the arena's tallies, from which a game's `tally` makes its figures and their intervals.

A tally counts a side's deals in one bin, such as those that it started on one score. Its first column is the number of
those deals. Deals within a duplicate set are not independent, so every interval takes the sets as its samples.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..engine.state import Ints
from .intervals import Rate, ratio_interval, ratio_margin

_DEALS = 0


class Moments(NamedTuple):
    """For each column of a tally, sums over the sets: of its count, of that squared, and of that times the deals."""

    counts: list[float]
    squares: list[float]
    products: list[float]

    @property
    def deals(self) -> int:
        return int(self.counts[_DEALS])

    def mean(self, column: int) -> float:
        """The column's value in an average deal."""
        return self.counts[column] / self.deals

    def _sums(self, column: int) -> tuple[float, float, float, float, float]:
        return self.counts[column], self.deals, self.squares[column], self.products[column], self.squares[_DEALS]

    def rate(self, column: int) -> Rate:
        """The share of the deals that a column counts, with its 95% interval."""
        return self.mean(column), *ratio_interval(*self._sums(column))

    def mean_with_interval(self, column: int, most: float) -> Rate:
        """The mean of a column whose value in one deal is at most `most` either way, with its 95% interval."""
        mean, margin = self.mean(column), ratio_margin(*self._sums(column), most)
        return mean, max(mean - margin, -most), min(mean + margin, most)


def moments_of(by_set: Ints) -> NDArray[np.float64]:
    """The moments of tallies of shape (sets, sides, bins, columns). Those of several chunks can be added.

    The result is (sides + 1, bins + 1, 3, columns). Its last side pools all but the first, and its last bin all bins.
    """
    counts = np.concatenate([by_set, by_set[:, 1:].sum(axis=1, keepdims=True)], axis=1)
    counts = np.concatenate([counts, counts.sum(axis=2, keepdims=True)], axis=2).astype(np.float64)
    return np.stack([each.sum(axis=0) for each in (counts, counts**2, counts * counts[..., _DEALS, None])], axis=2)


def split(moments: NDArray[np.float64]) -> tuple[list[Moments], Moments]:
    """One side's moments for each bin, and for all its deals."""
    *bins, whole = (Moments(*each) for each in moments.tolist())
    return bins, whole


def bin_text(bins: range, low: int) -> str:
    """A bin's name. Where bins are bands of values, the last has no upper end."""
    if bins.step == 1:
        return str(low)
    return f"{low}+" if low == bins[-1] else f"{low}-{low + bins.step - 1}"


def clearest_differences(
    a: Sequence[Any], b: Sequence[Any], by: str, endings: Sequence[str]
) -> list[tuple[int, str, float, float]]:
    """Where two breakdowns' intervals do not overlap, as (bin, ending, a's rate, b's rate). The widest gap is first."""
    theirs, found = {getattr(each, by): each for each in b}, []
    for ours in a:
        if (place := getattr(ours, by)) in theirs:
            for name in endings:
                (rate, low, high), (other, other_low, other_high) = getattr(ours, name), getattr(theirs[place], name)
                if (gap := max(low - other_high, other_low - high)) > 0:
                    found.append((gap, (place, name, rate, other)))
    return [difference for _, difference in sorted(found, reverse=True)]
