"""Shuffling, and opening a deal or a match."""

from . import state as s
from .bits import count, has, lowest, without_lowest
from .cards import CLUB_ACE
from .compiler import kernel
from .legality import legal_actions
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
def forehand_was_dealt_club_ace(row: Row) -> bool:
    """Whether the whole table knows it. A forehand on the dealer's left may be there because the widow has the ace."""
    return row[s.CLUB_ACE_RULE] and (row[s.PLAYERS] == 4 or row[s.FOREHAND] != s.left_of(row, row[s.DEALER]))


@kernel
def open_deal(row: Row) -> None:
    """Start play with the hands that are in the row."""
    for word in range(s.DEAL_FIELDS, s.ROW_SIZE):
        row[word] = 0
    row[s.TAKER] = row[s.TRUMPS_SIDE] = s.NOBODY
    row[s.FOREHAND] = s.left_of(row, row[s.DEALER])
    if row[s.CLUB_ACE_RULE]:
        for seat in range(row[s.PLAYERS]):
            if has(row[s.HANDS + seat], CLUB_ACE):
                row[s.FOREHAND] = seat
        for seat in range(row[s.PLAYERS]):
            if seat != row[s.FOREHAND]:
                row[s.LACKS + seat] = 1 << CLUB_ACE
    row[s.PHASE] = s.LEAD
    row[s.TURN] = row[s.LEADER] = row[s.FOREHAND]
    row[s.LEGAL] = legal_actions(row)


@kernel
def next_deal(row: Row) -> None:
    row[s.DEAL_NUMBER] += 1
    row[s.DEALER] = row[s.FOREHAND]
    row[s.CLUB_ACE_RULE] = False
    shuffle(row)
    open_deal(row)


@kernel
def resume_match(row: Row, mid_deal: bool, max_deals: int) -> bool:
    """Make the match's next deal playable, and say whether it has one. An unfinished deal is thrown in."""
    if row[s.WINNERS]:
        return False
    if mid_deal:
        next_deal(row)
    row[s.LEGAL] = legal_actions(row)
    return row[s.DEAL_NUMBER] < max_deals


@kernel
def start_match(row: Row, seed: int, scores: s.Ints) -> None:
    """Start a match in a row that holds a variant."""
    for word in range(s.SEED, s.DEAL_FIELDS):
        row[word] = 0
    row[s.SEED], row[s.LAST_TRICK_SIDE] = seed, s.NOBODY
    for side in range(row[s.SIDES]):
        row[s.SCORES + side] = scores[side]
    row[s.CLUB_ACE_RULE] = row[s.SCORES] + row[s.SCORES + 1] + row[s.SCORES + 2] == 0
    row[s.DEALER] = below(derive(seed, DEALER_STREAM), row[s.PLAYERS])
    shuffle(row)
    open_deal(row)
