"""A seat's view: the row with everything that the seat has not seen blanked."""

from marjapussi_env.engine.compiler import kernel

from . import state as s
from .state import Row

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
def blank(row: Row, seat: int, view: Row) -> None:
    """Write the seat's view of a row."""
    s.blank_hands(row, seat, view, s.ROW_SIZE)
    if seat != row[s.TAKER]:
        view[s.WIDOW] = view[s.DISCARDS] = 0
        for index in range(FIRST_DISCARD, FIRST_DISCARD + discards_made(row)):
            s.write_move(view, index, row[s.TAKER], s.HIDDEN_DISCARD)


@kernel
def face_down_to_come(world: Row, row: Row) -> int:
    """The discards of `world` that are still to be made at `row`, an earlier state of it. Empty if none is due."""
    return world[s.DISCARDS] & ~row[s.DISCARDS] if row[s.PHASE] == s.DISCARD else 0
