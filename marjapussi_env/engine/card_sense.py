"""Rules of thumb about a trick, which the games' `heuristic` baselines share. They are frozen with those."""

from . import state as s
from .bits import count, has, lowest
from .cards import above, suit_cards, suit_of
from .compiler import kernel
from .state import Row


@kernel
def likely_to_hold(view: Row, card: int, threats: int) -> bool:
    """Whether a card that heads the trick is likely to survive the opponents who are still to play.

    `threats` are the cards that an opponent might have, before what the moves have shown.
    """
    me = view[s.TURN]
    led, trumps = view[s.SUIT_LED] or suit_cards(suit_of(card)), view[s.TRUMPS]
    for place in range(1, view[s.PLAYERS] - count(view[s.TRICK])):
        seat = s.wrap(me + place, view[s.PLAYERS])
        if s.side_of(view, seat) == s.side_of(view, me):
            continue
        may_hold = threats & ~view[s.LACKS + seat]
        if has(led, card) and may_hold & above(card):
            return False
        likely_void = count(may_hold & led) < 2
        if likely_void and may_hold & (above(card) if has(trumps, card) else trumps):
            return False
    return True


@kernel
def winning_card(view: Row) -> int:
    """The card that is taking the trick so far."""
    return lowest(view[s.TRICK] & view[s.PLAYED + view[s.WINNING]])
