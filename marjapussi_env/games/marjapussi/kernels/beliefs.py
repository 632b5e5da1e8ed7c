"""Approximate beliefs: where the unseen cards probably are, from what the moves rule out and the hands' sizes.

A network needs this quick estimate at every move. `sampling` is exact, at many times the cost. `insight_layout` says
what the three piles are.
"""

from marjapussi_env.engine.bits import count, has
from marjapussi_env.engine.cards import MATTIS, SUITS, halves_of
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.tricks import unmarried

from . import state as s
from .state import Row
from .views import unseen_cards

Piles = tuple[int, int, int]
_ROUNDS = 5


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
def _narrowed(own: int, size: int, second: int, third: int) -> Piles:
    """One step of constraint propagation on the first pile, `own`. Return the cards that each of the three may hold.

    If the cards that only it may hold fill it, it may hold no others. If it needs all that it may hold, the other piles
    lose those.
    """
    only = own & ~(second | third)
    own = only if count(only) >= size else own
    kept = own if count(own) <= size else 0
    return own, second & ~kept, third & ~kept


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
    for _ in range(2):
        a, b, c = _narrowed(a, size_a, b, c)
        b, c, a = _narrowed(b, size_b, c, a)
        c, a, b = _narrowed(c, size_c, a, b)
    return (a, b, c), (size_a, size_b, size_c)


@kernel
def pile_weights(allowed: Piles, sizes: Piles) -> tuple[float, float, float]:
    """A weight for each pile, such that its expected number of cards is its size (iterative proportional fitting).

    A card's chance of being in a pile is that pile's share of the weights of all the piles that may hold it.
    """
    a, b, c = allowed
    ab, ac, bc, abc = count(a & b & ~c), count(a & c & ~b), count(b & c & ~a), count(a & b & c)
    open_a, open_b = sizes[0] - count(a & ~(b | c)), sizes[1] - count(b & ~(a | c))
    open_c = sizes[2] - count(c & ~(a | b))
    tiny = 1e-9  # keeps a pile that is full already from dividing by zero
    x, y, z = open_a + tiny, open_b + tiny, open_c + tiny
    for _ in range(_ROUNDS):
        xy, xz, yz, xyz = ab / (x + y), ac / (x + z), bc / (y + z), abc / (x + y + z)
        x = open_a / (xy + xz + xyz + tiny) + tiny
        y = open_b / (xy + yz + xyz + tiny) + tiny
        z = open_c / (xz + yz + xyz + tiny) + tiny
    return x, y, z
