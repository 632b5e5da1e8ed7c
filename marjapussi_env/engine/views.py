"""A seat's view: the row with everything that the seat has not seen blanked."""

from . import state as s
from .cards import HIDDEN_DISCARD
from .compiler import kernel
from .state import Bytes, Ints, Row, Rows

# With three players the first trick is three moves, and the discards come straight after it.
FIRST_DISCARD = 3


@kernel
def discards_made(row: Row) -> int:
    return 0 if row[s.TAKER] == s.NOBODY else s.widow_size(row) - row[s.DISCARDS_DUE]


@kernel
def known_discards(row: Row, seat: int) -> int:
    return row[s.DISCARDS] if seat == row[s.TAKER] else 0


@kernel
def unseen_cards(row: Row, seat: int) -> int:
    return row[s.DECK] & ~(row[s.HANDS + seat] | s.cards_played(row) | known_discards(row, seat))


@kernel
def open_actions(row: Row, seat: int) -> int:
    return row[s.LEGAL] if seat == row[s.TURN] else 0


@kernel
def blank(row: Row, seat: int, view: Row) -> None:
    s.copy_row(row, view)
    view[s.SEED], view[s.LEGAL] = 0, open_actions(row, seat)
    for other in range(s.MAX_PLAYERS):
        view[s.HANDS + other] = row[s.HANDS + other] if other == seat else 0
    if seat != row[s.TAKER]:
        view[s.WIDOW] = view[s.DISCARDS] = 0
        for index in range(FIRST_DISCARD, FIRST_DISCARD + discards_made(row)):
            s.write_move(view, index, row[s.TAKER], HIDDEN_DISCARD)


@kernel(nogil=True)
def blank_all(rows: Rows, seats: Ints, views: Rows) -> None:
    for i in range(len(rows)):
        blank(rows[i], seats[i], views[i])


@kernel(nogil=True)
def write_histories(views: Rows, seats: Ints, out: Bytes) -> None:
    """Each view's moves as rows of (relative seat, action), padded with -1."""
    for i in range(len(views)):
        view = views[i]
        for index in range(s.MAX_MOVES):
            made = index < view[s.MOVE_COUNT]
            out[i, index, 0] = s.relative(s.seat_of_move(view, index), seats[i], view[s.PLAYERS]) if made else -1
            out[i, index, 1] = s.action_of_move(view, index) if made else -1
