"""What the sides are paid when a deal has been scored."""

from . import state as s
from .bits import count, has
from .compiler import kernel
from .state import Row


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
