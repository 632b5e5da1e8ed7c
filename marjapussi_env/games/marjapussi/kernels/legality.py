"""Which actions are legal."""

from marjapussi_env.engine.bits import spread
from marjapussi_env.engine.cards import (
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
from .state import ACTIONS, Row


@kernel
def duties(row: Row) -> Duties:
    """The duties that restrict the next card: to follow, or to lead a certain suit or an ace."""
    if row[s.PHASE] == s.FOLLOW:
        return following_duties(row, row[s.TRUMPS] * row[s.MUST_TRUMP])
    if row[s.ACE_SPADE_LEAD] and row[s.TRICKS_DONE] == 0:
        return ACE_OR_SPADE
    return row[s.SUIT_DUE], 0, 0, 0


@kernel
def legal_actions(row: Row) -> int:
    """The set of actions open to the seat to act. It depends on no hidden card but that seat's own."""
    phase, hand = row[s.PHASE], row[s.HANDS + row[s.TURN]]
    if phase == s.FOLLOW or phase == s.LEAD:
        return playable(duties(row), hand)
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
def write_mask(legal: int, mask: s.Bytes) -> None:
    spread(mask, 0, ACTIONS, legal)
