"""Determinization: dealing a seat's unseen cards, uniformly over the worlds in which every move was legal.

`engine/sampling.py` does the counting. This says what its piles are, and which cards each may take.

| table                          | FIRST      | SECOND       | REST        |
| four players                   | left seat  | partner      | right seat  |
| three, widow not taken         | left seat  | the widow    | right seat  |
| three, the viewer took it      | left seat  | nothing      | right seat  |
| three, another seat took it    | third seat | the discards | the taker   |

In the last case the twins of SECOND and REST are the cards that came from the widow: the taker's first card says
something about the hand as dealt, and nothing about the widow.
"""

from marjapussi_env.engine.bits import has, lowest, without_lowest
from marjapussi_env.engine.cards import CLUB_ACE, HALVES, MATTIS, SUITS, halves_of
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.sampling import (
    ALONE,
    FIRST,
    PILES,
    REST,
    REST_TWIN,
    SECOND,
    SECOND_TWIN,
    Census,
    Workspace,
    count_ways,
    decode,
    placing,
)
from marjapussi_env.engine.tricks import unmarried

from . import state as s
from .dealing import forehand_was_dealt_club_ace
from .legality import legal_actions
from .state import Ints, Row
from .views import FIRST_DISCARD, discards_made, unseen_cards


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
    """The cards that the taker has played since taking the widow."""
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
    allowed[REST], allowed[REST_TWIN] = kept & ~view[s.TAKER_LACKED], kept & ~not_in_widow
    allowed[SECOND], allowed[SECOND_TWIN] = discarded & ~view[s.TAKER_LACKED], discarded
    return first, discards_made(view), s.widow_size(view)


@kernel
def _fits_questions(view: Row, seat: int, suit: int, pile: int, other_pile: int) -> bool:
    """Whether a suit's unseen halves may lie in these piles. `other_pile` is ALONE if only one is unseen."""
    for each in range(REST + 1):
        holder, halves = _seat_of_pile(view, seat, each), (pile == each) + (other_pile == each)
        if has(view[s.HOLDS_HALF + holder], suit) and halves != 1:
            return False
        if has(s.suits_not_wed(view, holder), suit) and halves == 2:
            return False
    return True


@kernel
def count_worlds(view: Row, seat: int, work: Workspace) -> Census:
    """Count the worlds of a view, and leave in `work` what `deal_world` needs. The true one is always among them."""
    allowed, placings, _, _, _ = work
    sizes, asked_about = _allow(view, seat, allowed), HALVES if view[s.PLAYERS] == 4 else 0
    for suit in range(SUITS if asked_about else 0):
        placings[suit] = 0
        for pile in (FIRST, SECOND, REST):
            for kings_pile in (FIRST, SECOND, REST, ALONE):
                placings[suit] |= _fits_questions(view, seat, suit, pile, kings_pile) << placing(pile, kings_pile)
    return count_ways(unseen_cards(view, seat) | allowed[REST] | allowed[REST_TWIN], asked_about, sizes, work)


@kernel
def deal_world(view: Row, seat: int, work: Workspace, census: Census, number: int, key: int, world: Row) -> None:
    """Write the world that has this `number`, from 0 to the count less one. That decides all, so `key` is unused."""
    decode(work, census, number)
    piles = work[2]
    s.copy_row(view, world, s.ROW_SIZE)
    world[s.HANDS + _seat_of_pile(view, seat, FIRST)] = piles[FIRST]
    world[s.HANDS + _seat_of_pile(view, seat, REST)] = (piles[REST] | piles[REST_TWIN]) & ~s.cards_played(view)
    if view[s.PLAYERS] == 4:
        world[s.HANDS + s.partner_of(seat)] = piles[SECOND]
    elif view[s.TAKER] == s.NOBODY:
        world[s.WIDOW] = piles[SECOND]
    elif view[s.TAKER] != seat:
        world[s.WIDOW] = piles[SECOND_TWIN] | piles[REST_TWIN]
        discards = world[s.DISCARDS] = piles[SECOND] | piles[SECOND_TWIN]
        for index in range(FIRST_DISCARD, FIRST_DISCARD + discards_made(view)):
            s.write_move(world, index, view[s.TAKER], lowest(discards))
            discards = without_lowest(discards)
    world[s.LEGAL] = legal_actions(world)
