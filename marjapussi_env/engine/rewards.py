"""The built-in rewards for a scored deal, and passing a side's reward on to its seats."""

import numpy as np
from numpy.typing import NDArray

from . import state as s
from .bits import count, has
from .compiler import kernel
from .state import Ints, Row

MAX_REWARD = float(np.finfo(np.float32).max)


@kernel
def win_reward(row: Row, side: int) -> float:
    """The `win` reward: +1 for a sole win, zero-sum over the sides, and 0 until the match is won."""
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
def pay_seats(paid: NDArray[np.float64], games: Ints, rewards: NDArray[np.floating]) -> int:
    """Give each seat of `games` its side's entry in `paid`. Return the first row that is not finite, or -1."""
    for deal in range(len(games)):
        for seat in range(rewards.shape[1]):
            amount = paid[deal, s.wrap(seat, paid.shape[1])]
            if not abs(amount) <= MAX_REWARD:
                return deal
            rewards[games[deal], seat] = amount
    return -1
