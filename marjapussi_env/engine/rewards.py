"""What the sides are paid when a deal has been scored."""

import numpy as np
from numpy.typing import NDArray

from . import state as s
from .bits import count, has
from .compiler import kernel
from .state import Ints, Row

MAX_REWARD = float(np.finfo(np.float32).max)


@kernel
def win_reward(row: Row, side: int) -> float:
    """+1 for a sole win, zero-sum over the sides, and 0 until the match is won."""
    if row[s.WINNERS] == 0:
        return 0.0
    share = has(row[s.WINNERS], side) / count(row[s.WINNERS])
    return (row[s.SIDES] * share - 1) / (row[s.SIDES] - 1)


@kernel
def lead(row: Row, field: int, side: int) -> float:
    """A side's entry in a field of scores, less the mean of the other sides' entries."""
    others = row[field] + row[field + 1] + row[field + 2] - row[field + side]
    return row[field + side] - others / (row[s.SIDES] - 1)


@kernel
def reward(row: Row, seat: int, by_points: bool) -> float:
    side = s.side_of(row, seat)
    return lead(row, s.SCORES, side) - lead(row, s.LAST_SCORES, side) if by_points else win_reward(row, side)


@kernel
def first_unpayable(paid: NDArray[np.float64]) -> int:
    """The first row with a NaN, or with a number too large for a reward. -1 if there is none."""
    for deal in range(len(paid)):
        for side in range(paid.shape[1]):
            if not abs(paid[deal, side]) <= MAX_REWARD:
                return deal
    return -1


@kernel
def pay_seats(paid: NDArray[np.float64], games: Ints, rewards: NDArray[np.float32]) -> None:
    """Give each seat of `games` its side's entry in `paid`."""
    for deal in range(len(games)):
        for seat in range(rewards.shape[1]):
            rewards[games[deal], seat] = paid[deal, s.wrap(seat, paid.shape[1])]
