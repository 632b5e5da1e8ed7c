"""The row: a whole game as a fixed number of int64 words. Each name here is the index of a field."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .bits import count
from .cards import ALL_SUITS
from .compiler import kernel

Row = NDArray[np.int64]
Rows = NDArray[np.int64]
Ints = NDArray[np.int64]
Bytes = NDArray[np.int8]

MAX_PLAYERS, MAX_SIDES = 4, 3
NOBODY = -1
GOAL, FALLBACK = 12, 7
# 36 cards, and two questions and two answers after each of eight tricks.
MAX_MOVES = 68

# Values of PHASE.
LEAD, FOLLOW, DISCARD, DECLARE, ANSWER_WHOLE, AFTER_NO, ANSWER_HALF, OVER = range(8)
# Values of COUNTING.
BY_MATTIS, BY_POINTS, BY_SIMPLE = range(3)

_words = 0


def _field(words: int = 1) -> int:
    global _words
    _words += words
    return _words - words


# The variant.
PLAYERS = _field()
SIDES = _field()
DECK = _field()  # a set of cards
COUNTING = _field()
MUST_TRUMP = _field()
ACE_SPADE_LEAD = _field()
HAND_SIZE = _field()

# The match.
SEED = _field()
DEAL_NUMBER = _field()
DEALER = _field()
FOREHAND = _field()
CLUB_ACE_RULE = _field()  # whether this deal's forehand was found by asking for the ace of clubs
SCORES = _field(MAX_SIDES)
CARRY = _field()
WINNERS = _field()  # a set of sides

# How the latest finished deal was scored.
LAST_SCORES = _field(MAX_SIDES)  # before it
LAST_POINTS = _field(MAX_SIDES)
LAST_TRUMPS_SIDE = _field()
LAST_TRICK_SIDE = _field()  # NOBODY if there is no such deal
LAST_CARDS_SIDE = _field()
LAST_CARRY = _field()  # before it
# Two things share a word, so that rows keep the size that they have in users' pickles.
LAST_PORVOO = LAST_TALLIES = _field()  # a set of sides in the low byte, and then two bytes of tallies for each side
MATTIS_TALLY, COURTS_TALLY, TRICKS_TALLY = (8, 4), (12, 6), (18, 4)  # side 0's first bit, and the number of bits
TALLY_BITS = 16

# The hidden cards.
HANDS = _field(MAX_PLAYERS)
WIDOW = _field()  # as dealt, also once it has been taken

# The deal in play. Everything from here on starts each deal at zero.
DEAL_FIELDS = _words
DISCARDS = _field()
PHASE = _field()
TURN = _field()
LEGAL = _field()  # the set of actions open to the seat to act
LEADER = _field()
TRICK = _field()  # a set of cards
SUIT_LED = _field()  # as a set of cards, like the next three
HEADING = _field()  # the cards that would take the trick so far
TRUMPS = _field()
SUIT_DUE = _field()  # to be led after a small marriage
WINNING = _field()  # the seat that is taking the trick so far
TRICKS_DONE = _field()
DISCARDS_DUE = _field()
TAKER = _field()  # of the widow
TRUMPS_SIDE = _field()
SUIT_ASKED = _field()
LEADS = _field()  # the cards that were led
PLAYED = _field(MAX_PLAYERS)
WON = _field(MAX_SIDES)  # in tricks, so without the discards
MARRIED = _field(MAX_SIDES)  # sets of suits, like the next three
NAMED = _field(MAX_PLAYERS)  # in a `marry` action
ASKED_HALF = _field(MAX_PLAYERS)

# What the moves have shown to everyone.
HOLDS_HALF = _field(MAX_PLAYERS)  # exactly one half is in the seat's hand now
LACKS = _field(MAX_PLAYERS)  # cards that cannot be in the seat's hand now
TAKER_LACKED = _field()  # cards that the widow's taker cannot have been dealt
ASKED_WHOLE = _field()  # a set of seats, like the next
DENIED_WHOLE = _field()

MOVE_COUNT = _field()
MOVES = _field((MAX_MOVES + 7) // 8)  # a byte a move: the seat in two bits above the action's six

ROW_SIZE = _words


def tally_in(words: Any, tally: tuple[int, int], sides: Any) -> Any:
    """Read a tally out of LAST_TALLIES, for numbers or for arrays."""
    first, bits = tally
    return words >> (first + TALLY_BITS * sides) & ((1 << bits) - 1)


@kernel
def wrap(n: int, limit: int) -> int:
    """`n % limit` for `0 <= n < 2 * limit`, without a division."""
    return n - limit if n >= limit else n


@kernel
def side_of(row: Row, seat: int) -> int:
    return wrap(seat, row[SIDES])


@kernel
def left_of(row: Row, seat: int) -> int:
    return wrap(seat + 1, row[PLAYERS])


@kernel
def partner_of(seat: int) -> int:
    return seat ^ 2


@kernel
def relative(seat: int, viewer: int, seats: int) -> int:
    """How many places to the viewer's left a seat is. It serves for sides too."""
    return wrap(seat - viewer + seats, seats)


@kernel
def widow_size(row: Row) -> int:
    return count(row[DECK]) - row[PLAYERS] * row[HAND_SIZE]


@kernel
def cards_held(row: Row, seat: int) -> int:
    """The size of a hand, from public facts alone."""
    extra = row[DISCARDS_DUE] if seat == row[TAKER] else 0
    return row[HAND_SIZE] - count(row[PLAYED + seat]) + extra


@kernel
def dealt_hand(row: Row, seat: int) -> int:
    discards = row[DISCARDS] if seat == row[TAKER] else 0
    return (row[HANDS + seat] | row[PLAYED + seat] | discards) & ~row[WIDOW]


@kernel
def cards_played(row: Row) -> int:
    return row[PLAYED] | row[PLAYED + 1] | row[PLAYED + 2] | row[PLAYED + 3]


@kernel
def suits_not_wed(row: Row, seat: int) -> int:
    """The suits in which a seat cannot hold both halves: having asked or denied whole, all that it has not named."""
    return ALL_SUITS * ((row[ASKED_WHOLE] | row[DENIED_WHOLE]) >> seat & 1) & ~row[NAMED + seat]


@kernel
def seat_of_move(row: Row, index: int) -> int:
    return row[MOVES + (index >> 3)] >> (8 * (index & 7) + 6) & 3


@kernel
def action_of_move(row: Row, index: int) -> int:
    return row[MOVES + (index >> 3)] >> (8 * (index & 7)) & 63


@kernel
def write_move(row: Row, index: int, seat: int, action: int) -> None:
    word, shift = MOVES + (index >> 3), 8 * (index & 7)
    row[word] = row[word] & ~(255 << shift) | (seat << 6 | action) << shift


@kernel
def copy_row(source: Row, target: Row) -> None:
    for word in range(ROW_SIZE):
        target[word] = source[word]
