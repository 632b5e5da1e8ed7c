"""Sets of actions in one word. Up to `pass` each has a bit. Legal bids always run to the highest, so the bits above
hold only the lowest of them, or 0 if there is none. `pass` is legal wherever a bid is.
"""

from marjapussi_env.engine.bits import count, has, nth, spread
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.randomness import below

from .state import ACTIONS, FIRST_BID, PASS, Bytes

_WITH_A_BIT = (1 << FIRST_BID) - 1
_FIRST_WORD = 64
_SECOND_WORD = ACTIONS - _FIRST_WORD


@kernel
def pass_or_bid(lowest_bid: int) -> int:
    """The set of `pass` and of every bid from this action on."""
    return 1 << PASS | (lowest_bid if lowest_bid < ACTIONS else 0) << FIRST_BID


@kernel
def lowest_bid_in(legal: int) -> int:
    """The action of the lowest legal bid, or ACTIONS if there is none."""
    return legal >> FIRST_BID or ACTIONS


@kernel
def allows(legal: int, action: int) -> bool:
    return has(legal, action) if action < FIRST_BID else action >= lowest_bid_in(legal)


@kernel
def pick_action(word: int, legal: int) -> int:
    """A random word as one of the actions, each equally likely."""
    plain, bids = legal & _WITH_A_BIT, ACTIONS - lowest_bid_in(legal)
    place = below(word, count(plain) + bids)
    return nth(plain, place) if place < count(plain) else lowest_bid_in(legal) + place - count(plain)


@kernel
def write_mask(legal: int, mask: Bytes) -> None:
    lowest = lowest_bid_in(legal)
    spread(mask, 0, _FIRST_WORD, legal & _WITH_A_BIT | (-1 << lowest if lowest < _FIRST_WORD else 0))
    spread(mask, _FIRST_WORD, _SECOND_WORD, -1 << max(lowest - _FIRST_WORD, 0))
