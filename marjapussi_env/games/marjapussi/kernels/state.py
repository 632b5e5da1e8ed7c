"""Marjapussi's row: the fields that every game has, and then its own."""

from marjapussi_env.engine import state as common
from marjapussi_env.engine.bits import count
from marjapussi_env.engine.cards import ALL_SUITS, YES
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.state import *  # noqa: F403, so that kernels have one namespace for the whole row
from marjapussi_env.engine.state import COMMON, HAND_SIZE, HANDS, MAX_PLAYERS, MAX_SIDES, PLAYED, WIDOW, Row, RowLayout

GOAL, FALLBACK = 12, 7
ACTIONS = HIDDEN_DISCARD = YES + 1
# 36 cards, and two questions and two answers after each of eight tricks.
MAX_MOVES, MOVE_BITS = 68, 8

# Values of PHASE.
LEAD, FOLLOW, DISCARD, DECLARE, ANSWER_WHOLE, AFTER_NO, ANSWER_HALF, OVER = range(8)
# Values of COUNTING.
BY_MATTIS, BY_POINTS, BY_SIMPLE = range(3)

ROW = RowLayout(**COMMON.sizes)

# The variant.
COUNTING = ROW.add("counting")
MUST_TRUMP = ROW.add("must_trump")
ACE_SPADE_LEAD = ROW.add("ace_spade_lead")

# The match. These fields start each match at zero, like all that follow.
MATCH_FIELDS = ROW.size
CLUB_ACE_RULE = ROW.add("club_ace_rule")  # whether this deal's forehand was found by asking for the ace of clubs
CARRY = ROW.add("carry")

# How the latest finished deal was scored.
LAST_TRUMPS_SIDE = ROW.add("last_trumps_side")
LAST_CARDS_SIDE = ROW.add("last_cards_side")
LAST_CARRY = ROW.add("last_carry")  # before it
LAST_MATTIS = ROW.add("last_mattis", MAX_SIDES)
LAST_COURT_POINTS = ROW.add("last_court_points", MAX_SIDES)
LAST_TRICKS = ROW.add("last_tricks", MAX_SIDES)

# The deal in play. These fields start each deal at zero.
DEAL_FIELDS = ROW.size
DISCARDS = ROW.add("discards")
SUIT_DUE = ROW.add("suit_due")  # as a set of cards: to be led after a small marriage
DISCARDS_DUE = ROW.add("discards_due")
TAKER = ROW.add("taker")  # of the widow
TRUMPS_SIDE = ROW.add("trumps_side")
SUIT_ASKED = ROW.add("suit_asked")
NAMED = ROW.add("named", MAX_PLAYERS)  # sets of suits, named in a `marry` action
ASKED_HALF = ROW.add("asked_half", MAX_PLAYERS)  # sets of suits, like the next
HOLDS_HALF = ROW.add("holds_half", MAX_PLAYERS)  # everyone knows that exactly one half is in the seat's hand now
TAKER_LACKED = ROW.add("taker_lacked")  # cards that the widow's taker cannot have been dealt
ASKED_WHOLE = ROW.add("asked_whole")  # a set of seats, like the next
DENIED_WHOLE = ROW.add("denied_whole")
MOVES = ROW.add("moves", (MAX_MOVES * MOVE_BITS + 63) // 64)

ROW_SIZE = ROW.size


@kernel
def cards_held(row: Row, seat: int) -> int:
    """The size of a hand, from public facts alone."""
    extra = row[DISCARDS_DUE] if seat == row[TAKER] else 0
    return row[HAND_SIZE] - count(row[PLAYED + seat]) + extra


@kernel
def dealt_hand(row: Row, seat: int) -> int:
    """The seat's hand as it was dealt. The row must be a whole game, or that seat's view."""
    discards = row[DISCARDS] if seat == row[TAKER] else 0
    return (row[HANDS + seat] | row[PLAYED + seat] | discards) & ~row[WIDOW]


@kernel
def suits_not_wed(row: Row, seat: int) -> int:
    """The suits in which a seat is known not to hold both halves.

    Once it has asked whole or answered no to that, these are all the suits that it has not named.
    """
    return ALL_SUITS * ((row[ASKED_WHOLE] | row[DENIED_WHOLE]) >> seat & 1) & ~row[NAMED + seat]


@kernel
def seat_of_move(row: Row, index: int) -> int:
    return common.packed_seat(row, MOVES, MOVE_BITS, index)


@kernel
def action_of_move(row: Row, index: int) -> int:
    return common.packed_action(row, MOVES, MOVE_BITS, index)


@kernel
def write_move(row: Row, index: int, seat: int, action: int) -> None:
    common.pack_move(row, MOVES, MOVE_BITS, index, seat, action)
