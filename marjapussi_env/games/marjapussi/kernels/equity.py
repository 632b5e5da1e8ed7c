"""Match equity: each side's chance of winning the match at the start of a deal, read from a table.

The table's axes are each side's score, counted from the forehand's side on, then the carry, then the side in that same
order. Kernels take it flat. Sides may be counted from any one, as long as `forehand` is counted from it too.
"""

import numpy as np
from numpy.typing import NDArray

from marjapussi_env.engine.compiler import kernel

from . import state as s
from .state import Floats, Ints, Rows

Three = tuple[int, int, int]  # by side; with two sides the last is 0
CARRIES = 4  # larger ones are too rare to learn, and count as 3


@kernel
def _cell(scores: Three, sides: int, carry: int, forehand: int) -> int:
    """The index of a standing among the table's cells, each of which has a chance for every side."""
    cell = 0
    for place in range(sides):
        side = s.wrap(forehand + place, sides)
        cell = cell * s.GOAL + (scores[0] if side == 0 else scores[1] if side == 1 else scores[2])
    return cell * CARRIES + min(carry, CARRIES - 1)


@kernel
def chances_at(equity: Floats, scores: Three, sides: int, carry: int, forehand: int) -> tuple[float, float, float]:
    """Each side's chance or, if the match is over, its share of the win. `forehand` is a side."""
    winners = (scores[0] == s.GOAL) + (scores[1] == s.GOAL) + (scores[2] == s.GOAL)
    if winners:
        return (scores[0] == s.GOAL) / winners, (scores[1] == s.GOAL) / winners, (scores[2] == s.GOAL) / winners
    at = _cell(scores, sides, carry, forehand) * sides
    first, second = equity[at + s.relative(0, forehand, sides)], equity[at + s.relative(1, forehand, sides)]
    return float(first), float(second), float(equity[at + s.relative(2, forehand, 3)]) if sides == 3 else 0.0


@kernel
def _three(scores: Ints) -> Three:
    return scores[0], scores[1], scores[2] if len(scores) == 3 else 0


@kernel(nogil=True)
def write_cells(scores: Ints, carry: Ints, forehand: Ints, cells: Ints) -> None:
    for i in range(len(scores)):
        cells[i] = _cell(_three(scores[i]), scores.shape[1], carry[i], forehand[i])


@kernel(nogil=True)
def write_chances(equity: Floats, scores: Ints, carry: Ints, forehand: Ints, chances: Floats) -> None:
    for i in range(len(scores)):
        found = chances_at(equity, _three(scores[i]), scores.shape[1], carry[i], forehand[i])
        for side in range(scores.shape[1]):
            chances[i, side] = found[side]


@kernel
def write_chance_changes(equity: Floats, rows: Rows, changes: NDArray[np.float64]) -> None:
    """Write what each row's latest deal did to the sides' chances of winning the match."""
    for i in range(len(rows)):
        row, sides = rows[i], changes.shape[1]
        first = s.side_of(row, row[s.FOREHAND] if row[s.WINNERS] else row[s.DEALER])
        before = row[s.LAST_SCORES], row[s.LAST_SCORES + 1], row[s.LAST_SCORES + 2]
        after = row[s.SCORES], row[s.SCORES + 1], row[s.SCORES + 2]
        old = chances_at(equity, before, sides, row[s.LAST_CARRY], first)
        new = chances_at(equity, after, sides, row[s.CARRY], s.wrap(first + 1, sides))
        for side in range(sides):
            changes[i, side] = new[side] - old[side]
