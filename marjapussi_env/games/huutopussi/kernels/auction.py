"""The auction and the exchange: everything before the first trick."""

from marjapussi_env.engine.bits import has
from marjapussi_env.engine.compiler import kernel

from . import state as s
from .state import Row


@kernel
def _first_speaker(row: Row, seat: int) -> int:
    """The first seat that is still in the auction, from this one on."""
    while not has(row[s.SPEAKING], seat):
        seat = s.left_of(row, seat)
    return seat


@kernel
def open_auction(row: Row) -> None:
    everyone, in_debt = (1 << row[s.PLAYERS]) - 1, 0
    for seat in range(row[s.PLAYERS]):
        in_debt |= (row[s.SCORES + s.side_of(row, seat)] < 0) << seat
    row[s.BARRED] = 0 if row[s.GERMAN] or in_debt == everyone else in_debt
    row[s.SPEAKING], row[s.BIDDER], row[s.DECLARER] = everyone & ~row[s.BARRED], s.NOBODY, s.NOBODY
    row[s.PHASE], row[s.TURN] = s.AUCTION, _first_speaker(row, row[s.FOREHAND])


@kernel
def lowest_bid(row: Row) -> int:
    """The action of the lowest bid or raise that may be made. Past 420 it is no action."""
    return s.action_of_bid(max(row[s.BID] + s.STEP, s.LOWEST_GERMAN_BID if row[s.GERMAN] else s.LOWEST_BID))


@kernel
def _open_exchange(row: Row, declarer: int) -> None:
    row[s.DECLARER] = row[s.LEADER] = declarer
    if row[s.PLAYERS] == 4:
        row[s.PHASE], row[s.TURN] = s.GIVE, s.partner_of(declarer)
        return
    row[s.PHASE], row[s.TURN] = s.DISCARD, declarer
    row[s.HANDS + declarer] |= row[s.WIDOW]
    for seat in range(row[s.PLAYERS]):
        row[s.LACKS + seat] = 0 if seat == declarer else row[s.WIDOW]


@kernel
def call(row: Row, seat: int, action: int) -> None:
    """Pass or bid."""
    row[s.AUCTION_MOVES] += 1
    if action == s.PASS:
        row[s.SPEAKING] ^= 1 << seat
    else:
        row[s.BID], row[s.BIDDER] = s.bid_of(action), seat
    if row[s.BID] and row[s.SPEAKING] == 1 << row[s.BIDDER]:
        _open_exchange(row, row[s.BIDDER])
    elif row[s.SPEAKING]:
        row[s.TURN] = _first_speaker(row, s.left_of(row, seat))
    elif row[s.BARRED] and not has(row[s.BARRED], seat):
        row[s.SPEAKING] = row[s.BARRED]
        row[s.TURN] = _first_speaker(row, row[s.FOREHAND])
    else:
        row[s.PHASE], row[s.TURN] = s.LEAD, row[s.FOREHAND]


@kernel
def lay_face_down(row: Row, seat: int, card: int) -> None:
    """Give, return or discard a card."""
    row[s.HANDS + seat] ^= 1 << card
    row[s.GIVEN if row[s.PHASE] == s.GIVE else s.LAID] |= 1 << card
    row[s.FACE_DOWN] += 1
    if row[s.PHASE] != s.DISCARD:
        row[s.HANDS + s.partner_of(seat)] |= 1 << card
    if row[s.FACE_DOWN] == (2 * s.EXCHANGED if row[s.PLAYERS] == 4 else s.widow_size(row)):
        row[s.PHASE] = s.RAISE
    elif row[s.FACE_DOWN] == s.EXCHANGED:
        row[s.PHASE], row[s.TURN] = s.RETURN, row[s.DECLARER]


@kernel
def settle_contract(row: Row, action: int) -> None:
    """Raise the bid, or pass and keep it."""
    row[s.CONTRACT], row[s.PHASE] = row[s.BID] if action == s.PASS else s.bid_of(action), s.LEAD
