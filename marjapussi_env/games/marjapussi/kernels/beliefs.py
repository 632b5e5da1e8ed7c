"""What Marjapussi's moves rule out about where the unseen cards are. `engine/beliefs.py` says what the piles are."""

from marjapussi_env.engine.beliefs import Piles
from marjapussi_env.engine.bits import count, has
from marjapussi_env.engine.cards import MATTIS, SUITS, halves_of
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.tricks import unmarried

from . import state as s
from .state import Row
from .views import unseen_cards


@kernel
def _may_hold(row: Row, seat: int, pile: int) -> int:
    """The unseen cards that the moves have not ruled out for a pile."""
    unseen = unseen_cards(row, seat)
    if pile + 1 < row[s.PLAYERS]:
        return unseen & ~row[s.LACKS + s.wrap(seat + pile + 1, row[s.PLAYERS])]
    for suit in range(SUITS):
        unseen &= ~(0 if has(unmarried(row), suit) else halves_of(suit))
    return unseen if row[s.TAKER] == s.NOBODY else unseen & ~MATTIS


@kernel
def _must_hold(row: Row, seat: int, pile: int, allowed: int) -> int:
    """The halves that a pile certainly holds: a question showed one there, and the other is known to be elsewhere."""
    shown, cards = row[s.HOLDS_HALF + s.wrap(seat + pile + 1, row[s.PLAYERS])], 0
    for suit in range(SUITS):
        halves = allowed & halves_of(suit)
        cards |= halves if has(shown, suit) and count(halves) == 1 else 0
    return cards


@kernel
def possible_piles(row: Row, seat: int) -> tuple[Piles, Piles]:
    """The cards that each pile may hold, and its size."""
    a, b, c = _may_hold(row, seat, 0), _may_hold(row, seat, 1), _may_hold(row, seat, 2)
    if row[s.PLAYERS] == 4:
        in_a, in_b, in_c = _must_hold(row, seat, 0, a), _must_hold(row, seat, 1, b), _must_hold(row, seat, 2, c)
        a, b, c = a & ~(in_b | in_c), b & ~(in_a | in_c), c & ~(in_a | in_b)
    size_a = s.cards_held(row, s.wrap(seat + 1, row[s.PLAYERS]))
    size_b = s.cards_held(row, s.wrap(seat + 2, row[s.PLAYERS]))
    size_c = count(unseen_cards(row, seat)) - size_a - size_b
    return (a, b, c), (size_a, size_b, size_c)
