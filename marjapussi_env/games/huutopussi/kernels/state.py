"""Huutopussi's row: the fields that every game has, and then its own."""

from marjapussi_env.engine import state as common
from marjapussi_env.engine.bits import count
from marjapussi_env.engine.cards import YES
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.state import *  # noqa: F403, so that kernels have one namespace for the whole row
from marjapussi_env.engine.state import (
    COMMON,
    HAND_SIZE,
    HANDS,
    MAX_PLAYERS,
    MAX_SIDES,
    NOBODY,
    PLAYED,
    PLAYERS,
    WIDOW,
    Row,
    RowLayout,
)

GOAL = 500  # a side wins with more
STEP, LOWEST_BID, LOWEST_GERMAN_BID, HIGHEST_BID = 5, 60, 120, 420
BIDS = (HIGHEST_BID - LOWEST_BID) // STEP + 1
PASS = YES + 1
FIRST_BID = PASS + 1
ACTIONS = HIDDEN_CARD = FIRST_BID + BIDS
EXCHANGED = 4  # cards each way, with four players
LAST_TRICK_POINTS = 20
MARRIAGE_POINTS = (60, 80, 100, 40)  # by suit
# Every bid and three passes, the exchange and the raise, 36 cards, and three words after each of eight tricks.
MAX_MOVES, MOVE_BITS = BIDS + 3 + 2 * EXCHANGED + 1 + 36 + 3 * 8, 16

# Values of PHASE.
AUCTION, GIVE, RETURN, DISCARD, RAISE, LEAD, FOLLOW, DECLARE, ANSWER_WHOLE, ANSWER_HALF, AFTER_YES, OVER = range(12)

ROW = RowLayout(**COMMON.sizes)

# The variant.
GERMAN = ROW.add("german")

# How the latest finished deal was scored. These fields start each match at zero.
MATCH_FIELDS = ROW.size
LAST_DECLARER = ROW.add("last_declarer")
LAST_BID = ROW.add("last_bid")
LAST_CONTRACT = ROW.add("last_contract")
LAST_MARRIAGE_POINTS = ROW.add("last_marriage_points", MAX_SIDES)
LAST_TRICKS = ROW.add("last_tricks", MAX_SIDES)
LAST_FIRST_BIDDER = ROW.add("last_first_bidder")  # a set of one seat, or of none

# The auction. These fields start each deal at zero, like all that follow.
DEAL_FIELDS = ROW.size
BARRED = ROW.add("barred")  # a set of seats, like the next
SPEAKING = ROW.add("speaking")  # those that are still in the auction
BID = ROW.add("bid")  # the highest so far, in points
BIDDER = ROW.add("bidder")
DECLARER = ROW.add("declarer")  # NOBODY until the auction has one
AUCTION_MOVES = ROW.add("auction_moves")
CONTRACT = ROW.add("contract")

# The exchange.
GIVEN = ROW.add("given")  # a set of cards: from the declarer's partner
LAID = ROW.add("laid")  # a set of cards: what the declarer returned or discarded
FACE_DOWN = ROW.add("face_down")  # how many cards have been given and laid

# Marriages, questions and answers.
SUIT_ASKED = ROW.add("suit_asked")
MAY_NOT_DECLARE = ROW.add("may_not_declare")  # a set of seats, like the next three
HALVES_ONLY = ROW.add("halves_only")
ASKED_WHOLE = ROW.add("asked_whole")
DENIED_WHOLE = ROW.add("denied_whole")
NAMED = ROW.add("named")  # a set of suits for each seat, four bits apart, like the next two
ASKED_HALF = ROW.add("asked_half")
SAID_YES = ROW.add("said_yes")
RULED_OUT = ROW.add("ruled_out")  # who cannot have had each suit's halves; see `marriages.py`

MOVES = ROW.add("moves", (MAX_MOVES * MOVE_BITS + 63) // 64)

ROW_SIZE = ROW.size
ALL_SEATS = (1 << MAX_PLAYERS) - 1
OUT_OF_PLAY = 3  # with three players, the seat that stands for the widow and the discards
Three = tuple[int, int, int]  # by side; with two sides the last is 0


@kernel
def by_side(row: Row, field: int) -> Three:
    return row[field], row[field + 1], row[field + 2]


@kernel
def bid_of(action: int) -> int:
    return LOWEST_BID + STEP * (action - FIRST_BID)


@kernel
def action_of_bid(points: int) -> int:
    return FIRST_BID + (points - LOWEST_BID) // STEP


@kernel
def is_giver(row: Row, seat: int) -> bool:
    """Whether the seat is the declarer's partner."""
    return row[PLAYERS] == 4 and row[DECLARER] != NOBODY and seat == common.partner_of(row[DECLARER])


@kernel
def cards_held(row: Row, seat: int) -> int:
    """The size of a hand, from public facts alone."""
    laid = row[FACE_DOWN]
    extra = min(laid, 2 * EXCHANGED - laid) if row[PLAYERS] == 4 else common.widow_size(row) - laid
    return row[HAND_SIZE] - count(row[PLAYED + seat]) + extra * ((seat == row[DECLARER]) - is_giver(row, seat))


@kernel
def dealt_hand(row: Row, seat: int) -> int:
    cards = row[HANDS + seat] | row[PLAYED + seat]
    if seat == row[DECLARER]:
        return (cards | row[LAID]) & ~(row[GIVEN] | row[WIDOW])
    return cards & ~row[LAID] | row[GIVEN] if is_giver(row, seat) else cards


@kernel
def seat_of_move(row: Row, index: int) -> int:
    return common.packed_seat(row, MOVES, MOVE_BITS, index)


@kernel
def action_of_move(row: Row, index: int) -> int:
    return common.packed_action(row, MOVES, MOVE_BITS, index)


@kernel
def write_move(row: Row, index: int, seat: int, action: int) -> None:
    common.pack_move(row, MOVES, MOVE_BITS, index, seat, action)
