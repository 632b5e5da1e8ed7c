"""Determinization: sharing unseen cards out among piles, uniformly over all the ways (worlds) that a game allows.

`count_ways` counts the ways card by card, by dynamic programming, which numbers them. `decode` turns a number back
into its piles, so nothing is ever rejected. The game says what the piles are, which cards each may take, and where a
suit's king and queen may lie together, since questions speak of the pair.

Three counters must end exactly full. One counts FIRST, and one SECOND; REST takes what is left. SECOND and REST each
have a twin, for a game that must tell two kinds of their cards apart, and the third counter counts the twins' cards.
"""

import math

import numpy as np

from .bits import has, lowest, without_lowest
from .cards import CARDS, SUITS, halves_of, suit_of
from .compiler import kernel
from .state import Ints

FIRST, SECOND, REST, SECOND_TWIN, REST_TWIN, PILES = range(6)
ALONE = PILES  # in place of the king's pile, when only one half of a suit is unseen

# The counters are the digits of one index. Each starts at 2, so that taking a pair from it never borrows.
_MARGIN = 2
# Room for a hand of 11 with two piles of 3, or for hands of 13 and 9.
_CELLS = max(math.prod(size + 1 + _MARGIN for size in sizes) for sizes in ((11, 3, 3), (13, 9, 0)))
# The columns of a step: its card or two, and its options. An option is a counter change and a pile for each card.
_CARD, _OTHER_CARD, _OPTION_COUNT, _OPTIONS = 0, 1, 2, 3
_STEP_SIZE = _OPTIONS + 3 * 9

# The game fills the first two: the cards that each pile may take, and each suit's set of `placing`s. `decode` fills the
# third with the piles. The others are the steps, and the ways to fill the counters after each.
Workspace = tuple[Ints, Ints, Ints, Ints, Ints]
# The number of ways, the number of steps, and the index of the full counters.
Census = tuple[int, int, int]


def workspace() -> Workspace:
    """New buffers for `count_ways` and `decode`, since kernels cannot allocate."""
    shapes = (PILES, SUITS, PILES, (CARDS, _STEP_SIZE), (CARDS + 1, _CELLS))
    allowed, placings, piles, steps, ways = (np.zeros(shape, np.int64) for shape in shapes)
    return allowed, placings, piles, steps, ways


@kernel
def placing(pile: int, kings_pile: int) -> int:
    """An id for a way to place a suit's unseen halves: the queen's pile and the king's, or one pile and ALONE."""
    return pile * (PILES + 1) + kings_pile


@kernel
def _counter_change(pile: int, second_digit: int, twin_digit: int) -> int:
    is_second, is_twin = pile in (SECOND, SECOND_TWIN), pile in (SECOND_TWIN, REST_TWIN)
    return (pile == FIRST) + is_second * second_digit + is_twin * twin_digit


@kernel
def _plan(cards: int, halves: int, work: Workspace, second_digit: int, twin_digit: int) -> int:
    """List each card or pair with the piles open to it, and return the number of steps."""
    allowed, placings, _, steps, _ = work
    planned = 0
    while cards:
        card, step = lowest(cards), steps[planned]
        cards = without_lowest(cards)
        other = cards & halves_of(suit_of(card)) if has(halves, card) else 0
        cards ^= other
        step[_CARD], step[_OTHER_CARD], step[_OPTION_COUNT] = 1 << card, other, 0
        for pile in range(PILES):
            for other_pile in range(PILES + 1):
                fits = (other_pile < PILES and allowed[other_pile] & other != 0) if other else other_pile == ALONE
                if not (fits and has(allowed[pile], card)):
                    continue
                if has(halves, card) and not has(placings[suit_of(card)], placing(pile, other_pile)):
                    continue
                at = _OPTIONS + 3 * step[_OPTION_COUNT]
                step[at] = _counter_change(pile, second_digit, twin_digit)
                step[at] += _counter_change(other_pile, second_digit, twin_digit)
                step[at + 1], step[at + 2] = pile, other_pile if other else pile
                step[_OPTION_COUNT] += 1
        planned += 1
    return planned


@kernel
def count_ways(cards: int, halves: int, sizes: tuple[int, int, int], work: Workspace) -> Census:
    """Count the ways to share out `cards`, and leave in `work` what `decode` needs.

    `sizes` are the three counters' targets. `halves` are the kings and queens that must keep to their suit's placings.
    """
    (first, second, twins), (_, _, _, steps, ways) = sizes, work
    second_digit = first + 1 + _MARGIN
    twin_digit = second_digit * (second + 1 + _MARGIN)
    empty = _MARGIN * (1 + second_digit + twin_digit)
    full = empty + first + second * second_digit + twins * twin_digit
    planned = _plan(cards, halves, work, second_digit, twin_digit)
    for done in range(planned + 1):
        for cell in range(full + 1):
            ways[done, cell] = 0
    ways[0, empty] = 1
    for done in range(planned):
        for option in range(steps[done, _OPTION_COUNT]):
            change = steps[done, _OPTIONS + 3 * option]
            for in_twins in range(twins + 1):
                for in_second in range(second + 1):
                    start = empty + in_second * second_digit + in_twins * twin_digit
                    for cell in range(start, start + first + 1):
                        ways[done + 1, cell] += ways[done, cell - change]
    return ways[planned, full], planned, full


@kernel
def decode(work: Workspace, census: Census, number: int) -> None:
    """Fill the piles in `work` with the way that has this number, from 0 to the count less one."""
    _, _, piles, steps, ways = work
    _, planned, cell = census
    for pile in range(PILES):
        piles[pile] = 0
    for done in range(planned - 1, -1, -1):
        step, at = steps[done], _OPTIONS
        while number >= ways[done, cell - step[at]]:
            number -= ways[done, cell - step[at]]
            at += 3
        cell -= step[at]
        piles[step[at + 1]] |= step[_CARD]
        piles[step[at + 2]] |= step[_OTHER_CARD]
