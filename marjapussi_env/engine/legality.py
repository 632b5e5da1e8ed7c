"""Which actions are legal, and what a legal card shows about the hand that it came from."""

from . import state as s
from .bits import count, has
from .cards import (
    ACES,
    ALL_SUITS,
    ASK_HALF,
    ASK_WHOLE,
    MARRY,
    MATTIS,
    NO,
    ONE_SUIT,
    RANKS,
    SPADES,
    YES,
    halves_of,
    lone_halves_in,
    marriages_in,
)
from .compiler import kernel
from .state import Row

Duties = tuple[int, int, int, int]
_ALL_SPADES = ONE_SUIT << (RANKS * SPADES)


@kernel
def duties(row: Row) -> Duties:
    """Four sets of cards, the strictest first. The next card must come from the first set that the hand can serve."""
    if row[s.PHASE] == s.FOLLOW:
        led, heading = row[s.SUIT_LED], row[s.HEADING]
        trumps = row[s.TRUMPS] * row[s.MUST_TRUMP]
        return led & heading, led, trumps & heading, trumps
    if row[s.ACE_SPADE_LEAD] and row[s.TRICKS_DONE] == 0:
        return ACES, _ALL_SPADES, 0, 0
    return row[s.SUIT_DUE], 0, 0, 0


@kernel
def playable(row: Row, hand: int) -> int:
    first, second, third, fourth = duties(row)
    cards = hand
    for duty in (fourth, third, second, first):
        cards = hand & duty if hand & duty else cards
    return cards


@kernel
def shown_lacking(row: Row, card: int) -> int:
    """The cards that would have had to be played before this one."""
    first, second, third, fourth = duties(row)
    lacking = 0
    for duty in (fourth, third, second, first):
        lacking = 0 if has(duty, card) else lacking | duty
    return lacking


@kernel
def unmarried(row: Row) -> int:
    return ALL_SUITS & ~(row[s.MARRIED] | row[s.MARRIED + 1] | row[s.MARRIED + 2])


@kernel
def legal_actions(row: Row) -> int:
    """The set of actions open to the seat to act. It depends on no hidden card but that seat's own."""
    phase, hand = row[s.PHASE], row[s.HANDS + row[s.TURN]]
    if phase == s.FOLLOW or phase == s.LEAD:
        return playable(row, hand)
    marriages = marriages_in(hand) & unmarried(row)
    if phase == s.DECLARE:
        may_ask = row[s.PLAYERS] == 4 and marriages == 0 and unmarried(row) != 0
        return hand | marriages << MARRY | may_ask << ASK_WHOLE
    if phase == s.DISCARD:
        return hand & ~MATTIS
    if phase == s.ANSWER_WHOLE:
        return marriages << MARRY if marriages else 1 << NO
    if phase == s.AFTER_NO:
        return hand | (lone_halves_in(hand) & unmarried(row)) << ASK_HALF
    if phase == s.ANSWER_HALF:
        return 1 << YES if hand & halves_of(row[s.SUIT_ASKED]) else 1 << NO
    return 0


@kernel
def actions_on_turn(row: Row, seat: int) -> int:
    """The actions that a seat would have if it were to act. At the start of a deal there is always one."""
    turn, row[s.TURN] = row[s.TURN], seat
    actions, row[s.TURN] = legal_actions(row), turn
    return actions


@kernel
def is_forced(row: Row) -> bool:
    return count(row[s.LEGAL]) == 1
