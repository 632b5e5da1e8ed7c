"""Dealing the cards that a seat has not seen, uniformly over the worlds in which every move was legal.

Each unseen card goes to one of five piles, and three counters must end exactly full. `count_worlds` counts the ways
card by card, which numbers the worlds, and `deal_world` turns a number back into its world. Nothing is ever rejected.
A king and queen that are both unseen are placed together, because questions speak of the pair.

| table                          | FIRST      | SECOND       | REST        |
| four players                   | left seat  | partner      | right seat  |
| three, widow not taken         | left seat  | the widow    | right seat  |
| three, the viewer took it      | left seat  | nothing      | right seat  |
| three, another seat took it    | third seat | the discards | the taker   |

In the last case SECOND and REST each have a twin for cards that came from the widow: the taker's first card says
something about what he was dealt, and nothing about what he picked up.
"""

import numpy as np

from . import state as s
from .bits import has, lowest, without_lowest
from .cards import CARDS, CLUB_ACE, HALVES, MATTIS, SUITS, halves_of, suit_of
from .compiler import kernel
from .dealing import forehand_was_dealt_club_ace
from .legality import legal_actions, unmarried
from .randomness import derive
from .state import Ints, Row, Rows
from .views import FIRST_DISCARD, discards_made, unseen_cards

FIRST, SECOND, REST, SECOND_FROM_WIDOW, REST_FROM_WIDOW, PILES = range(6)

# The counters are the digits of one index. Each starts at 2, so that taking a pair from it never borrows.
_MARGIN = 2
_CELLS = (11 + 1 + _MARGIN) * (3 + 1 + _MARGIN) * (3 + 1 + _MARGIN)
# The columns of a step: its card or two, and its options. An option is a counter change and a pile for each card.
_CARD, _OTHER_CARD, _OPTION_COUNT, _OPTIONS = 0, 1, 2, 3
_STEP_SIZE = _OPTIONS + 3 * 9

# The cards that each pile may take, the piles being dealt, the steps, and the ways to fill the counters after each.
Workspace = tuple[Ints, Ints, Ints, Ints]
# The number of worlds, the number of steps, and the index of the full counters.
Census = tuple[int, int, int]


def workspace() -> Workspace:
    shapes = (PILES, PILES, (CARDS, _STEP_SIZE), (CARDS + 1, _CELLS))
    allowed, piles, steps, ways = (np.zeros(shape, np.int64) for shape in shapes)
    return allowed, piles, steps, ways


@kernel
def _another_took_widow(view: Row, seat: int) -> bool:
    return view[s.TAKER] != s.NOBODY and view[s.TAKER] != seat


@kernel
def _seat_of_pile(view: Row, seat: int, pile: int) -> int:
    """Who holds FIRST, REST or, with four players, SECOND."""
    if _another_took_widow(view, seat):
        return view[s.TAKER] if pile == REST else 3 - seat - view[s.TAKER]
    return s.wrap(seat + min(pile + 1, view[s.PLAYERS] - 1), view[s.PLAYERS])


@kernel
def _played_after_taking(view: Row) -> int:
    cards = view[s.PLAYED + view[s.TAKER]]
    for index in range(FIRST_DISCARD):
        cards &= ~(1 << s.action_of_move(view, index))
    return cards


@kernel
def _allow(view: Row, seat: int, allowed: Ints) -> tuple[int, int, int]:
    """Fill in the cards that each pile may take, and return the sizes of FIRST, SECOND and the taken widow."""
    unseen = unseen_cards(view, seat)
    for pile in range(PILES):
        allowed[pile] = unseen & ~view[s.LACKS + _seat_of_pile(view, seat, pile)] if pile <= REST else 0
    first = s.cards_held(view, _seat_of_pile(view, seat, FIRST))
    if view[s.PLAYERS] == 4:
        return first, s.cards_held(view, s.partner_of(seat)), 0
    not_in_widow = forehand_was_dealt_club_ace(view) << CLUB_ACE
    if not _another_took_widow(view, seat):
        allowed[SECOND] = unseen & ~not_in_widow
        return first, s.widow_size(view) if view[s.TAKER] == s.NOBODY else 0, 0
    kept, discarded = allowed[REST] | _played_after_taking(view), unseen & ~MATTIS
    for suit in range(SUITS):
        if not has(unmarried(view), suit):
            discarded &= ~halves_of(suit)
    allowed[REST], allowed[REST_FROM_WIDOW] = kept & ~view[s.TAKER_LACKED], kept & ~not_in_widow
    allowed[SECOND], allowed[SECOND_FROM_WIDOW] = discarded & ~view[s.TAKER_LACKED], discarded
    return first, discards_made(view), s.widow_size(view)


@kernel
def _fits_questions(view: Row, seat: int, suit: int, pile: int, other_pile: int) -> bool:
    """Whether a suit's unseen halves may lie in these piles. `other_pile` is PILES if only one is unseen."""
    for each in range(REST + 1):
        holder, halves = _seat_of_pile(view, seat, each), (pile == each) + (other_pile == each)
        if has(view[s.HOLDS_HALF + holder], suit) and halves != 1:
            return False
        if has(s.suits_not_wed(view, holder), suit) and halves == 2:
            return False
    return True


@kernel
def _counter_change(pile: int, second_digit: int, widow_digit: int) -> int:
    is_second, from_widow = pile in (SECOND, SECOND_FROM_WIDOW), pile in (SECOND_FROM_WIDOW, REST_FROM_WIDOW)
    return (pile == FIRST) + is_second * second_digit + from_widow * widow_digit


@kernel
def _plan(view: Row, seat: int, allowed: Ints, steps: Ints, second_digit: int, widow_digit: int) -> int:
    """List each card or pair with the piles open to it, and return the number of steps."""
    cards = unseen_cards(view, seat) | allowed[REST] | allowed[REST_FROM_WIDOW]
    planned = 0
    while cards:
        card, step = lowest(cards), steps[planned]
        cards = without_lowest(cards)
        asked_about = view[s.PLAYERS] == 4 and has(HALVES, card)
        other = cards & halves_of(suit_of(card)) if asked_about else 0
        cards ^= other
        step[_CARD], step[_OTHER_CARD], step[_OPTION_COUNT] = 1 << card, other, 0
        for pile in range(PILES):
            for other_pile in range(PILES + 1):
                fits = (other_pile < PILES and allowed[other_pile] & other != 0) if other else other_pile == PILES
                if not (fits and has(allowed[pile], card)):
                    continue
                if asked_about and not _fits_questions(view, seat, suit_of(card), pile, other_pile):
                    continue
                at = _OPTIONS + 3 * step[_OPTION_COUNT]
                step[at] = _counter_change(pile, second_digit, widow_digit)
                step[at] += _counter_change(other_pile, second_digit, widow_digit)
                step[at + 1], step[at + 2] = pile, other_pile if other else pile
                step[_OPTION_COUNT] += 1
        planned += 1
    return planned


@kernel
def count_worlds(view: Row, seat: int, work: Workspace) -> Census:
    """Count the worlds of a view, and leave in `work` what `deal_world` needs. The true one is always among them."""
    allowed, _, steps, ways = work
    first, second, widow = _allow(view, seat, allowed)
    second_digit = first + 1 + _MARGIN
    widow_digit = second_digit * (second + 1 + _MARGIN)
    empty = _MARGIN * (1 + second_digit + widow_digit)
    full = empty + first + second * second_digit + widow * widow_digit
    planned = _plan(view, seat, allowed, steps, second_digit, widow_digit)
    for done in range(planned + 1):
        for cell in range(full + 1):
            ways[done, cell] = 0
    ways[0, empty] = 1
    for done in range(planned):
        for option in range(steps[done, _OPTION_COUNT]):
            change = steps[done, _OPTIONS + 3 * option]
            for from_widow in range(widow + 1):
                for in_second in range(second + 1):
                    start = empty + in_second * second_digit + from_widow * widow_digit
                    for cell in range(start, start + first + 1):
                        ways[done + 1, cell] += ways[done, cell - change]
    return ways[planned, full], planned, full


@kernel
def deal_world(view: Row, seat: int, work: Workspace, census: Census, number: int, world: Row) -> None:
    """Write the world with a number from 0 to the count less one."""
    _, piles, steps, ways = work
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

    s.copy_row(view, world)
    world[s.HANDS + _seat_of_pile(view, seat, FIRST)] = piles[FIRST]
    world[s.HANDS + _seat_of_pile(view, seat, REST)] = (piles[REST] | piles[REST_FROM_WIDOW]) & ~s.cards_played(view)
    if view[s.PLAYERS] == 4:
        world[s.HANDS + s.partner_of(seat)] = piles[SECOND]
    elif view[s.TAKER] == s.NOBODY:
        world[s.WIDOW] = piles[SECOND]
    elif view[s.TAKER] != seat:
        world[s.WIDOW] = piles[SECOND_FROM_WIDOW] | piles[REST_FROM_WIDOW]
        discards = world[s.DISCARDS] = piles[SECOND] | piles[SECOND_FROM_WIDOW]
        for index in range(FIRST_DISCARD, FIRST_DISCARD + discards_made(view)):
            s.write_move(world, index, view[s.TAKER], lowest(discards))
            discards = without_lowest(discards)
    world[s.LEGAL] = legal_actions(world)


@kernel
def sample_world(view: Row, seat: int, work: Workspace, census: Census, key: int, world: Row) -> None:
    # There are under 2**42 worlds, so the remainder of a 63-bit word is uniform to a part in a million.
    deal_world(view, seat, work, census, (derive(key, 0) & 0x7FFFFFFFFFFFFFFF) % census[0], world)
    world[s.SEED] = derive(key, 1)


@kernel(nogil=True)
def sample_worlds(views: Rows, seats: Ints, key: int, work: Workspace, worlds: Ints) -> None:
    """Fill `worlds`, of shape (views, samples, row)."""
    for i in range(len(views)):
        census = count_worlds(views[i], seats[i], work)
        for sample in range(worlds.shape[1]):
            sample_world(views[i], seats[i], work, census, derive(derive(key, i), sample), worlds[i, sample])
