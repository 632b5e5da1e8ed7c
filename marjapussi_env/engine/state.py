"""The row, which holds a whole match as int64 words, and the words that every game's row begins with.

Each field's name is the index of its first word. A game adds its own fields after these. Sets of cards, suits, seats,
sides and actions are integers with a bit for each member.
"""

from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from .bits import count
from .compiler import kernel

Row = NDArray[np.int64]
Rows = NDArray[np.int64]
Ints = NDArray[np.int64]
Bytes = NDArray[np.int8]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float32]

MAX_PLAYERS, MAX_SIDES = 4, 3
NOBODY = -1
NO_ACTION = -1  # in an array of actions, for a game whose seat to act has not been asked yet


class RowLayout:
    """The fields of a row in order, with their sizes in words. Pickles store it, so fields may move freely."""

    def __init__(self, **sizes: int) -> None:
        self.sizes = sizes

    @property
    def size(self) -> int:
        return sum(self.sizes.values())

    def slices(self) -> dict[str, slice]:
        ends = accumulate(self.sizes.values())
        return {name: slice(end - words, end) for (name, words), end in zip(self.sizes.items(), ends, strict=True)}

    def add(self, name: str, words: int = 1) -> int:
        """Append a field, and return its index."""
        self.sizes[name] = words
        return self.size - words


COMMON = RowLayout()

# The variant.
PLAYERS = COMMON.add("players")
SIDES = COMMON.add("sides")
DECK = COMMON.add("deck")  # a set of cards
HAND_SIZE = COMMON.add("hand_size")

# The match.
SEED = COMMON.add("seed")
DEAL_NUMBER = COMMON.add("deal_number")
DEALER = COMMON.add("dealer")
FOREHAND = COMMON.add("forehand")
SCORES = COMMON.add("scores", MAX_SIDES)
WINNERS = COMMON.add("winners")  # a set of sides

# How the latest finished deal was scored.
LAST_SCORES = COMMON.add("last_scores", MAX_SIDES)  # before it
LAST_POINTS = COMMON.add("last_points", MAX_SIDES)
LAST_TRICK_SIDE = COMMON.add("last_trick_side")  # NOBODY before the first deal ends, and after a forfeit
LAST_PORVOO = COMMON.add("last_porvoo")  # a set of sides

# The hidden cards.
HANDS = COMMON.add("hands", MAX_PLAYERS)
WIDOW = COMMON.add("widow")  # as dealt, also once it has been taken

# The deal in play. These fields start each deal at zero.
COMMON_DEAL_FIELDS = COMMON.size
PHASE = COMMON.add("phase")  # an index into the game's phases
TURN = COMMON.add("turn")
LEGAL = COMMON.add("legal")  # the actions open to the seat to act; see `loops`
LEADER = COMMON.add("leader")
TRICK = COMMON.add("trick")  # a set of cards, like the next three
SUIT_LED = COMMON.add("suit_led")
HEADING = COMMON.add("heading")  # the cards that would take the trick so far
TRUMPS = COMMON.add("trumps")
WINNING = COMMON.add("winning")  # the seat that is taking the trick so far
TRICKS_DONE = COMMON.add("tricks_done")
LEADS = COMMON.add("leads")  # the cards that were led
PLAYED = COMMON.add("played", MAX_PLAYERS)
WON = COMMON.add("won", MAX_SIDES)  # in tricks, so without any discards
MARRIED = COMMON.add("married", MAX_SIDES)  # sets of suits
LACKS = COMMON.add("lacks", MAX_PLAYERS)  # the cards that everyone knows not to be in a seat's hand
MOVE_COUNT = COMMON.add("move_count")
COMMON_SIZE = COMMON.size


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
    """How many places to the viewer's left a seat is. With the number of sides as `seats`, the same for a side."""
    return wrap(seat - viewer + seats, seats)


@kernel
def widow_size(row: Row) -> int:
    return count(row[DECK]) - row[PLAYERS] * row[HAND_SIZE]


@kernel
def cards_played(row: Row) -> int:
    return row[PLAYED] | row[PLAYED + 1] | row[PLAYED + 2] | row[PLAYED + 3]


@kernel
def is_forced(row: Row) -> bool:
    """Whether the seat to act has exactly one legal action."""
    return count(row[LEGAL]) == 1


@kernel
def open_actions(row: Row, seat: int) -> int:
    """The seat's legal actions, which are none off turn."""
    return row[LEGAL] if seat == row[TURN] else 0


@kernel
def clear(row: Row, start: int, end: int) -> None:
    for word in range(start, end):
        row[word] = 0


@kernel
def copy_row(source: Row, target: Row, size: int) -> None:
    """Copy a row. `size` is the game's constant, which lets the compiler unroll the loop."""
    for word in range(size):
        target[word] = source[word]


@kernel
def blank_hands(row: Row, seat: int, view: Row, size: int) -> None:
    """Copy a row without what every game hides from a seat: the seed, other hands and others' legal actions."""
    copy_row(row, view, size)
    view[SEED], view[LEGAL] = 0, open_actions(row, seat)
    for other in range(MAX_PLAYERS):
        view[HANDS + other] = row[HANDS + other] if other == seat else 0


# A deal's moves are packed into the words from `first` on. Each takes `bits` bits: the top two are the seat, and the
# others the action.


@kernel
def packed_seat(row: Row, first: int, bits: int, index: int) -> int:
    return row[first + (index * bits >> 6)] >> ((index * bits & 63) + bits - 2) & 3


@kernel
def packed_action(row: Row, first: int, bits: int, index: int) -> int:
    return row[first + (index * bits >> 6)] >> (index * bits & 63) & ((1 << bits - 2) - 1)


@kernel
def pack_move(row: Row, first: int, bits: int, index: int, seat: int, action: int) -> None:
    word, shift = first + (index * bits >> 6), index * bits & 63
    row[word] = row[word] & ~(((1 << bits) - 1) << shift) | (seat << bits - 2 | action) << shift
