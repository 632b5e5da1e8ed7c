"""Playing recorded moves again."""

from types import ModuleType

import numpy as np

from .. import state as s
from ..compiler import loop_of
from ..state import Bytes, Floats, Ints, Row, Rows
from .turns import ILLEGAL, NOTHING


def add_to(g: ModuleType) -> None:
    @loop_of(g)
    def apply_to_end_of_deal(row: Row, actions: Bytes) -> tuple[int, bool]:
        """Play until the deal ends or an action is illegal. Returns the moves made, and whether the deal ended."""
        for index in range(len(actions)):
            ended = g.apply(row, int(np.int64(actions[index])))
            if ended != NOTHING:
                return index + (ended != ILLEGAL), ended != ILLEGAL
        return len(actions), False

    @loop_of(g, nogil=True)
    def replay_deals(starts: Rows, lengths: Ints, actions: Ints, rows: Rows) -> None:
        """Write the game as it was before each action. `actions` are the legal moves of one deal after another."""
        first = 0
        for deal in range(len(starts)):
            s.copy_row(starts[deal], rows[first], g.ROW_SIZE)
            for index in range(first + 1, first + lengths[deal]):
                s.copy_row(rows[index - 1], rows[index], g.ROW_SIZE)
                g.move(rows[index], actions[index - 1])
            first += lengths[deal]

    @loop_of(g, nogil=True)
    def write_rewards(ends: Rows, deals: Ints, seats: Ints, by_points: bool, rewards: Floats) -> None:
        """Write each move's reward: what its seat was paid for the deal whose final state is in `ends`."""
        for index in range(len(deals)):
            rewards[index] = g.reward(ends[deals[index]], seats[index], by_points)
