"""Dealing the cards that a seat has not seen, uniformly over the worlds in which every move was legal.

A world is the hands as dealt, the widow, and the sets of cards given and laid. `engine/sampling.py` counts the ways in
which the unseen cards can lie now. This says what its piles are, and which cards each may take.

| table                        | FIRST          | SECOND       | REST         |
| four players                 | left seat      | partner      | right seat   |
| three, no declarer           | left seat      | the widow    | right seat   |
| three, the viewer declares   | left seat      | nothing      | right seat   |
| three, another seat declares | other defender | the discards | the declarer |

That settles the world for all but a defender of four, who saw nothing of the exchange. Any cards may be given and
returned, so equally many exchanges lead to each way for the cards to lie, and one is drawn backwards from it.
"""

from marjapussi_env.engine.bits import count, has, lowest, without_lowest
from marjapussi_env.engine.cards import HALVES, KING, MATTIS, QUEEN, RANKS, SUITS
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.randomness import derive, pick
from marjapussi_env.engine.sampling import ALONE, FIRST, REST, SECOND, Census, Workspace, count_ways, decode, placing

from . import state as s
from .legality import legal_actions
from .marriages import ALL_HOLDINGS, possible_holdings, with_king, with_queen
from .state import Row
from .views import may_hold, sees_exchange, unseen_cards


@kernel
def _defends_alone(view: Row, seat: int) -> bool:
    return view[s.PLAYERS] == 3 and view[s.DECLARER] != s.NOBODY and view[s.DECLARER] != seat


@kernel
def _seat_of_pile(view: Row, seat: int, pile: int) -> int:
    if view[s.PLAYERS] == 4:
        return s.wrap(seat + pile + 1, 4)
    if pile == SECOND:
        return s.OUT_OF_PLAY
    if _defends_alone(view, seat):
        return view[s.DECLARER] if pile == REST else 3 - seat - view[s.DECLARER]
    return s.wrap(seat + (1 if pile == FIRST else 2), 3)


@kernel
def _placings(view: Row, seat: int, suit: int) -> int:
    """The ways to place a suit's unseen halves that the talk allows."""
    own, unseen = view[s.HANDS + seat] >> RANKS * suit, unseen_cards(view, seat) >> RANKS * suit
    holdings = possible_holdings(view, suit)
    holdings &= with_king(seat) if has(own, KING) else ALL_HOLDINGS
    holdings &= with_queen(seat) if has(own, QUEEN) else ALL_HOLDINGS
    placings = 0
    for pile in (FIRST, SECOND, REST):
        holder = _seat_of_pile(view, seat, pile)
        fitting = holdings & (with_queen(holder) if has(unseen, QUEEN) else with_king(holder))
        placings |= (fitting != 0) << placing(pile, ALONE)
        for kings_pile in (FIRST, SECOND, REST):
            placings |= (fitting & with_king(_seat_of_pile(view, seat, kings_pile)) != 0) << placing(pile, kings_pile)
    return placings


@kernel
def count_worlds(view: Row, seat: int, work: Workspace) -> Census:
    """Count the ways in which the unseen cards can lie, and leave in `work` what `deal_world` needs."""
    allowed, placings, _, _, _ = work
    for pile in range(len(allowed)):
        allowed[pile] = may_hold(view, seat, _seat_of_pile(view, seat, pile)) if pile <= REST else 0
    if view[s.PLAYERS] == 4:
        second = s.cards_held(view, s.partner_of(seat))
    elif _defends_alone(view, seat):
        second, allowed[SECOND] = view[s.FACE_DOWN], allowed[SECOND] & ~MATTIS
    else:
        second = s.widow_size(view) if view[s.DECLARER] == s.NOBODY else 0
    for suit in range(SUITS):
        placings[suit] = _placings(view, seat, suit)
    sizes = (s.cards_held(view, _seat_of_pile(view, seat, FIRST)), second, 0)
    return count_ways(unseen_cards(view, seat), HALVES, sizes, work)


@kernel
def _some_of(cards: int, number: int, key: int) -> int:
    """A random subset of so many cards."""
    chosen = 0
    for draw in range(min(number, count(cards))):
        chosen |= 1 << pick(derive(key, draw), cards & ~chosen)
    return chosen


@kernel
def _draw_exchange(world: Row, key: int) -> None:
    declarer, giver, given = world[s.DECLARER], s.partner_of(world[s.DECLARER]), min(world[s.FACE_DOWN], s.EXCHANGED)
    laid = _some_of(world[s.HANDS + giver] | world[s.PLAYED + giver], world[s.FACE_DOWN] - given, derive(key, 0))
    world[s.LAID] = laid
    world[s.GIVEN] = _some_of(world[s.HANDS + declarer] | world[s.PLAYED + declarer] | laid, given, derive(key, 1))


@kernel
def _turn_face_up(world: Row, index: int, cards: int) -> int:
    """Write cards over the face-down moves from `index` on, and return the index after them."""
    while cards:
        s.write_move(world, index, s.seat_of_move(world, index), lowest(cards))
        index, cards = index + 1, without_lowest(cards)
    return index


@kernel
def deal_world(view: Row, seat: int, work: Workspace, census: Census, number: int, key: int, world: Row) -> None:
    """Write a world whose cards lie in the way with this number. `key` draws an exchange that the seat did not see."""
    decode(work, census, number)
    piles = work[2]
    s.copy_row(view, world, s.ROW_SIZE)
    for pile in (FIRST, SECOND, REST):
        if pile != SECOND or view[s.PLAYERS] == 4:
            world[s.HANDS + _seat_of_pile(view, seat, pile)] = piles[pile]
    if view[s.DECLARER] == s.NOBODY:
        world[s.WIDOW] = piles[SECOND] if view[s.PLAYERS] == 3 else 0
    elif not sees_exchange(view, seat):
        if view[s.PLAYERS] == 4:
            _draw_exchange(world, key)
        else:
            world[s.LAID] = piles[SECOND]
        _turn_face_up(world, _turn_face_up(world, view[s.AUCTION_MOVES], world[s.GIVEN]), world[s.LAID])
    world[s.LEGAL] = legal_actions(world)
