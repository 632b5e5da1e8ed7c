"""Random legal play."""

from . import state as s
from .compiler import kernel
from .moves import move
from .randomness import derive, pick
from .state import Ints, Row, Rows


@kernel
def play_out(row: Row, key: int) -> None:
    """Play at random until the deal in the row has been scored."""
    while row[s.LEGAL]:
        move(row, pick(derive(key, row[s.MOVE_COUNT]), row[s.LEGAL]))


@kernel(nogil=True)
def random_actions(rows: Rows, key: int, actions: Ints) -> None:
    for i in range(len(rows)):
        actions[i] = pick(derive(key, i), rows[i, s.LEGAL])
