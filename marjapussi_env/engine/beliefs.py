"""Approximate beliefs: where the unseen cards probably are, from what the moves rule out and the hands' sizes.

A network needs this quick estimate at every move. `sampling` is exact, at many times the cost. A *pile* is where an
unseen card can be: with relative seats 1 to 3 or, with three players, with seats 1 and 2 or out of play.
"""

from .bits import count
from .compiler import kernel

PILES = 3
Piles = tuple[int, int, int]
_ROUNDS = 5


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
def narrowed_piles(allowed: Piles, sizes: Piles) -> Piles:
    """The cards that each pile may hold, less those that the piles' sizes rule out."""
    a, b, c = allowed
    for _ in range(2):
        a, b, c = _narrowed(a, sizes[0], b, c)
        b, c, a = _narrowed(b, sizes[1], c, a)
        c, a, b = _narrowed(c, sizes[2], a, b)
    return a, b, c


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
