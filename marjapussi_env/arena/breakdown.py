"""How an evaluation's deals ended, by the score that a side started them on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..engine import state as s
from ..engine import tally
from .intervals import Rate, ratio_interval

# The fields of `FromScore` that are shares of the deals: their columns in a tally, and their names for people.
ENDINGS = {
    "win": (tally.WINS, "lands on 12"),
    "overshoot": (tally.OVERSHOOTS, "past 12"),
    "porvoo": (tally.PORVOOS, "Porvoo"),
    "trumps": (tally.TRUMPS, "trumps made"),
    "last_trick": (tally.LAST_TRICKS, "last trick"),
    "cards": (tally.CARDS, "cards"),
}


@dataclass(frozen=True)
class FromScore:
    """The deals that a side started on one score. A rate is a share of them, and then the ends of its interval."""

    score: int
    deals: int
    points: float  # in an average deal
    win: Rate  # it lands on 12
    overshoot: Rate
    porvoo: Rate
    trumps: Rate
    last_trick: Rate
    cards: Rate


def moments_of(by_set: s.Ints) -> s.Ints:
    """Sums over the sets that add up across chunks: of the tallies, their squares, and their products with the deals.

    `by_set` is (sets, sides, scores, TALLIES). The result is (2, 3, scores, TALLIES): the first side, then the others.
    """
    counts = np.stack([by_set[:, 0], by_set[:, 1:].sum(axis=1)])
    products = counts, counts**2, counts * counts[..., tally.DEALS, None]
    return np.stack([each.sum(axis=1) for each in products], axis=1)


def by_score(moments: s.Ints) -> tuple[FromScore, ...]:
    """One side's breakdown, from its moments. A score that no deal started on is left out."""
    found = []
    for score, (counts, squares, products) in enumerate(moments.transpose(1, 0, 2).tolist()):
        if deals := counts[tally.DEALS]:
            rates = {
                name: (
                    counts[at] / deals,
                    *ratio_interval(counts[at], deals, squares[at], products[at], squares[tally.DEALS]),
                )
                for name, (at, _) in ENDINGS.items()
            }
            found.append(FromScore(score, deals, counts[tally.POINTS] / deals, **rates))
    return tuple(found)


def clearest_differences(
    a: Sequence[FromScore], b: Sequence[FromScore], endings: Sequence[str]
) -> list[tuple[int, str, float, float]]:
    """The score, the ending and both rates, wherever the two intervals do not meet. The widest gap is first."""
    theirs, found = {each.score: each for each in b}, []
    for ours in (each for each in a if each.score in theirs):
        for name in endings:
            (rate, low, high), (other, other_low, other_high) = getattr(ours, name), getattr(theirs[ours.score], name)
            if (gap := max(low - other_high, other_low - high)) > 0:
                found.append((gap, (ours.score, name, rate, other)))
    return [difference for _, difference in sorted(found, reverse=True)]
