"""A seat's view: the row with everything that the seat has not seen blanked."""

from marjapussi_env.engine.compiler import kernel

from . import state as s
from .state import Row


@kernel
def sees_exchange(row: Row, seat: int) -> bool:
    return seat == row[s.DECLARER] or s.is_giver(row, seat)


@kernel
def known_widow(row: Row) -> int:
    return 0 if row[s.DECLARER] == s.NOBODY else row[s.WIDOW]


@kernel
def known_discards(row: Row, seat: int) -> int:
    return row[s.LAID] if row[s.PLAYERS] == 3 and seat == row[s.DECLARER] else 0


@kernel
def unseen_cards(row: Row, seat: int) -> int:
    """The cards in other hands, in an untaken widow or among another seat's discards."""
    return row[s.DECK] & ~(row[s.HANDS + seat] | s.cards_played(row) | known_discards(row, seat))


@kernel
def left_with_partner(row: Row, seat: int) -> int:
    """The cards that the seat knows the exchange to have left with its partner, played or not."""
    if s.is_giver(row, seat):
        return row[s.GIVEN] & ~row[s.LAID]
    return row[s.LAID] if row[s.PLAYERS] == 4 and seat == row[s.DECLARER] else 0


@kernel
def may_hold(row: Row, viewer: int, seat: int) -> int:
    """The unseen cards that, for all the viewer knows of each one, another seat may hold."""
    elsewhere = 0 if seat == s.partner_of(viewer) else left_with_partner(row, viewer)
    return unseen_cards(row, viewer) & ~(row[s.LACKS + seat] | elsewhere)


@kernel
def blank(row: Row, seat: int, view: Row) -> None:
    s.blank_hands(row, seat, view, s.ROW_SIZE)
    view[s.WIDOW] = known_widow(row)
    if not sees_exchange(row, seat):
        view[s.GIVEN] = view[s.LAID] = 0
        for index in range(row[s.AUCTION_MOVES], row[s.AUCTION_MOVES] + row[s.FACE_DOWN]):
            s.write_move(view, index, s.seat_of_move(row, index), s.HIDDEN_CARD)


@kernel
def face_down_to_come(world: Row, row: Row) -> int:
    """The cards that the world has still to give or lay at `row`, an earlier moment of it, if one is due there."""
    if row[s.PHASE] == s.GIVE:
        return world[s.GIVEN] & ~row[s.GIVEN]
    return world[s.LAID] & ~row[s.LAID] if row[s.PHASE] == s.RETURN or row[s.PHASE] == s.DISCARD else 0
