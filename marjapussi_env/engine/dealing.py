"""Shuffling, and the parts of starting a match or a deal that every game shares."""

from . import state as s
from .bits import count, lowest, without_lowest
from .compiler import kernel
from .randomness import DEALER_STREAM, below, derive
from .state import Row


@kernel
def shuffle(row: Row) -> None:
    """Deal the hands and the widow. They depend only on the seed and the deal's number."""
    key, size = derive(row[s.SEED], row[s.DEAL_NUMBER]), row[s.HAND_SIZE]
    # Each card takes one of the free places at random. `free_n` counts those in seats 0 to n, and `upto_n` holds
    # those seats' cards, so no array is needed. With three players the fourth pile is the widow.
    free_0, free_1, free_2 = size, 2 * size, 3 * size
    upto_0 = upto_1 = upto_2 = 0
    cards = row[s.DECK]
    for free in range(count(cards), 0, -1):
        card, place = lowest(cards), below(derive(key, free), free)
        cards = without_lowest(cards)
        in_0, in_1, in_2 = place < free_0, place < free_1, place < free_2
        free_0, free_1, free_2 = free_0 - in_0, free_1 - in_1, free_2 - in_2
        upto_0, upto_1, upto_2 = upto_0 | in_0 << card, upto_1 | in_1 << card, upto_2 | in_2 << card
    rest = row[s.DECK] ^ upto_2
    row[s.HANDS], row[s.HANDS + 1], row[s.HANDS + 2] = upto_0, upto_1 ^ upto_0, upto_2 ^ upto_1
    row[s.HANDS + 3], row[s.WIDOW] = (rest, 0) if row[s.PLAYERS] == 4 else (0, rest)


@kernel
def deal_first(row: Row, seed: int, scores: s.Ints) -> None:
    """Clear the match, draw its first dealer and shuffle. The game then opens the deal."""
    s.clear(row, s.SEED, s.COMMON_DEAL_FIELDS)
    row[s.SEED], row[s.LAST_TRICK_SIDE] = seed, s.NOBODY
    for side in range(row[s.SIDES]):
        row[s.SCORES + side] = scores[side]
    row[s.DEALER] = below(derive(seed, DEALER_STREAM), row[s.PLAYERS])
    shuffle(row)


@kernel
def deal_next(row: Row) -> None:
    """Pass the deal to the forehand, and shuffle. The game then opens the deal."""
    row[s.DEAL_NUMBER] += 1
    row[s.DEALER] = row[s.FOREHAND]
    shuffle(row)
