"""Playing recorded moves again."""

import numpy as np
from numpy.typing import NDArray

from . import state as s
from .compiler import kernel
from .moves import ILLEGAL, NOTHING, apply, move
from .rewards import reward
from .state import Bytes, Ints, Row, Rows


@kernel
def apply_to_end_of_deal(row: Row, actions: Bytes) -> tuple[int, bool]:
    """Stops before an illegal action. Gives the number of moves made, and whether they ended the deal."""
    for index in range(len(actions)):
        ended = apply(row, int(np.int64(actions[index])))
        if ended != NOTHING:
            return index + (ended != ILLEGAL), ended != ILLEGAL
    return len(actions), False


@kernel(nogil=True)
def replay_deals(starts: Rows, lengths: Ints, actions: Ints, rows: Rows) -> None:
    """Write the game as it was before each action. `actions` are the legal moves of one deal after another."""
    first = 0
    for deal in range(len(starts)):
        s.copy_row(starts[deal], rows[first])
        for index in range(first + 1, first + lengths[deal]):
            s.copy_row(rows[index - 1], rows[index])
            move(rows[index], actions[index - 1])
        first += lengths[deal]


@kernel(nogil=True)
def write_rewards(ends: Rows, deals: Ints, seats: Ints, by_points: bool, rewards: NDArray[np.float32]) -> None:
    """For each move, what its seat was paid when the game stood at its deal's row of `ends`."""
    for index in range(len(deals)):
        rewards[index] = reward(ends[deals[index]], seats[index], by_points)
