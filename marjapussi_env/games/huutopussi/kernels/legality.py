"""Which actions are legal."""

from marjapussi_env.engine.bits import has
from marjapussi_env.engine.cards import (
    ACES,
    ALL_SUITS,
    ASK_HALF,
    ASK_WHOLE,
    MARRY,
    MATTIS,
    NO,
    YES,
    halves_of,
    lone_halves_in,
    marriages_in,
)
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.tricks import ACE_OR_SPADE, Duties, following_duties, playable, unmarried

from . import state as s
from .actions import pass_or_bid
from .auction import lowest_bid
from .state import Row


@kernel
def duties(row: Row) -> Duties:
    """What binds the next card that is played."""
    if row[s.TRICKS_DONE]:
        return following_duties(row, row[s.TRUMPS]) if row[s.PHASE] == s.FOLLOW else (0, 0, 0, 0)
    led = row[s.SUIT_LED]
    return (led & ACES, led & row[s.HEADING], led, 0) if row[s.PHASE] == s.FOLLOW else ACE_OR_SPADE


@kernel
def _talk_before_lead(row: Row, seat: int, hand: int) -> int:
    """The declarations and questions open to a trick's winner."""
    actions = 0 if has(row[s.MAY_NOT_DECLARE], seat) else (marriages_in(hand) & unmarried(row)) << MARRY
    if row[s.PLAYERS] == 3:
        return actions
    to_ask = ALL_SUITS if row[s.GERMAN] else (marriages_in(hand) | lone_halves_in(hand)) & unmarried(row)
    return actions | (not has(row[s.HALVES_ONLY], seat)) << ASK_WHOLE | to_ask << ASK_HALF


@kernel
def legal_actions(row: Row) -> int:
    """The set of actions open to the seat to act. It depends on no hidden card but that seat's own."""
    phase, hand = row[s.PHASE], row[s.HANDS + row[s.TURN]]
    if phase == s.FOLLOW or phase == s.LEAD:
        return playable(duties(row), hand)
    if phase == s.DECLARE:
        return hand | _talk_before_lead(row, row[s.TURN], hand)
    if phase == s.AUCTION or phase == s.RAISE:
        return pass_or_bid(lowest_bid(row))
    if phase == s.GIVE or phase == s.RETURN:
        return hand
    if phase == s.DISCARD:
        return hand & ~MATTIS
    if phase == s.ANSWER_WHOLE:
        return (marriages_in(hand) & unmarried(row)) << MARRY or 1 << NO
    suit = row[s.SUIT_ASKED]
    if phase == s.ANSWER_HALF:
        return 1 << YES if hand & halves_of(suit) else 1 << NO
    if phase == s.AFTER_YES:
        return 1 << MARRY + suit if hand & halves_of(suit) and has(unmarried(row), suit) else 1 << NO
    return 0
