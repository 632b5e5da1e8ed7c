"""Trick play: the duties to follow suit, head (beat) the trick and trump, what a card reveals, and who wins."""

from . import state as s
from .bits import has
from .cards import ACES, ALL_SUITS, ONE_SUIT, RANKS, SPADES, above, suit_cards, suit_of
from .compiler import kernel
from .state import Row

# Four sets of cards, the strictest first. A card must come from the first set of which the hand has any.
Duties = tuple[int, int, int, int]
ACE_OR_SPADE = (ACES, ONE_SUIT << (RANKS * SPADES), 0, 0)


@kernel
def following_duties(row: Row, trumps: int) -> Duties:
    """The duties of a seat that follows: head the trick in suit, else follow suit, else overtrump, else trump."""
    led, heading = row[s.SUIT_LED], row[s.HEADING]
    return led & heading, led, trumps & heading, trumps


@kernel
def playable(duties: Duties, hand: int) -> int:
    """The cards of a hand that the duties allow."""
    first, second, third, fourth = duties
    cards = hand
    for duty in (fourth, third, second, first):
        cards = hand & duty if hand & duty else cards
    return cards


@kernel
def shown_lacking(duties: Duties, card: int) -> int:
    """The cards that playing `card` proves a hand to lack, since the duties would have demanded them instead."""
    first, second, third, fourth = duties
    lacking = 0
    for duty in (fourth, third, second, first):
        lacking = 0 if has(duty, card) else lacking | duty
    return lacking


@kernel
def add_to_trick(row: Row, seat: int, card: int, leads: bool) -> None:
    """Move a card from a hand to the trick, and pass the turn to the left."""
    row[s.HANDS + seat] ^= 1 << card
    row[s.PLAYED + seat] |= 1 << card
    row[s.TRICK] |= 1 << card
    if leads:
        row[s.LEADS] |= 1 << card
        row[s.SUIT_LED] = row[s.HEADING] = suit_cards(suit_of(card))
    # Written as selections, not as a branch: whether a random card heads the trick cannot be predicted.
    heads = has(row[s.HEADING], card)
    beaten_by = above(card) | (0 if has(row[s.TRUMPS], card) else row[s.TRUMPS])
    row[s.WINNING] = seat if heads else row[s.WINNING]
    row[s.HEADING] = beaten_by if heads else row[s.HEADING]
    row[s.TURN] = s.left_of(row, seat)


@kernel
def take_trick(row: Row) -> None:
    """Give a full trick to its winner, who is then to act."""
    winner = row[s.WINNING]
    row[s.WON + s.side_of(row, winner)] |= row[s.TRICK]
    row[s.TRICK] = row[s.SUIT_LED] = row[s.HEADING] = 0
    row[s.TURN] = row[s.LEADER] = winner
    row[s.TRICKS_DONE] += 1


@kernel
def unmarried(row: Row) -> int:
    """The suits that nobody has married in this deal."""
    return ALL_SUITS & ~(row[s.MARRIED] | row[s.MARRIED + 1] | row[s.MARRIED + 2])
