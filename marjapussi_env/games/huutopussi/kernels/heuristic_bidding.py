"""How the `heuristic` baseline bids, exchanges and raises. It is frozen, so that results against it stay comparable.

With four players, the size of a seat's first step in the auction tells its partner what it holds: 15 for a marriage in
hearts or diamonds, 10 for one in clubs or spades, and 5 for an ace. An opening counts from 5 below the lowest bid.
"""

from marjapussi_env.engine.bits import count, has, highest, lowest, without_lowest
from marjapussi_env.engine.cards import (
    ACES,
    HALVES,
    MATTIS,
    RANKS,
    SUITS,
    TENS,
    card_points,
    lone_halves_in,
    marriages_in,
    suit_cards,
    suit_of,
)
from marjapussi_env.engine.compiler import kernel

from . import state as s
from .actions import lowest_bid_in
from .scoring import points_of_marriages
from .state import Row

_RED_SUITS = 0b0110
_ACE_STEP, _BLACK_STEP, _RED_STEP = 5, 10, 15


@kernel
def _step_showing(hand: int) -> int:
    marriages = marriages_in(hand)
    return _RED_STEP if marriages & _RED_SUITS else _BLACK_STEP if marriages else _ACE_STEP if hand & ACES else 0


@kernel
def first_step(view: Row, seat: int) -> int:
    """By how much the seat's first bid went over the one before, or 0 if it has not bid."""
    standing = (s.LOWEST_GERMAN_BID if view[s.GERMAN] else s.LOWEST_BID) - s.STEP
    for index in range(view[s.AUCTION_MOVES]):
        if s.action_of_move(view, index) != s.PASS:
            bid = s.bid_of(s.action_of_move(view, index))
            if s.seat_of_move(view, index) == seat:
                return bid - standing
            standing = bid
    return 0


@kernel
def top_cards(hand: int) -> int:
    """The cards that no other hand can beat in their suit: each ace, with the cards in sequence below it."""
    tops = 0
    for suit in range(SUITS):
        tops |= hand & suit_cards(suit) & -1 << highest(suit_cards(suit) & ~hand) + 1
    return tops


@kernel
def _sure_points(view: Row, hand: int) -> int:
    """What a declarer can count on with this hand: its top cards' tricks, and a marriage after each of those."""
    tops, marriages = top_cards(hand), marriages_in(hand)
    while count(marriages) > count(tops):
        marriages ^= 1 << (3 if has(marriages, 3) else lowest(marriages))  # spades are worth least, then clubs
    return card_points(tops) + (view[s.PLAYERS] - 1) * count(tops) + points_of_marriages(marriages)


@kernel
def _highest_bid(view: Row, seat: int) -> int:
    """The most that the hand is worth bidding, with what the exchange and the partner's signal promise."""
    hand = view[s.HANDS + seat]
    worth = 12 * count(hand & ACES) + 5 * count(hand & TENS) + 5 * count(lone_halves_in(hand))
    if view[s.PLAYERS] == 3:
        return 15 + worth + points_of_marriages(marriages_in(hand)) * (3 if hand & ACES else 1) // 4
    step = first_step(view, s.partner_of(seat))
    promised = 75 if step == _RED_STEP else 40 if step == _BLACK_STEP else 15 if step else 0
    marriages = points_of_marriages(marriages_in(hand)) + promised
    base = 60 if view[s.GERMAN] else 45  # German auctions start so high that caution would pass most deals
    return base + worth + marriages * (4 if hand & ACES or step == _ACE_STEP else 2) // 4


@kernel
def call_in_auction(view: Row) -> int:
    seat, cheapest = view[s.TURN], lowest_bid_in(view[s.LEGAL])
    with_partner = view[s.PLAYERS] == 4
    step = _step_showing(view[s.HANDS + seat]) if with_partner and not first_step(view, seat) else s.STEP
    if with_partner and view[s.BIDDER] == s.partner_of(seat) and step < _BLACK_STEP:
        return s.PASS  # he outbids his partner only to show a marriage
    action = cheapest + step // s.STEP - 1
    return action if step and action < s.ACTIONS and s.bid_of(action) <= _highest_bid(view, seat) else s.PASS


@kernel
def call_after_exchange(view: Row) -> int:
    """Raise to what the hand and the discards are nearly sure of."""
    hand = view[s.HANDS + view[s.TURN]]
    safe = _sure_points(view, hand) + (card_points(view[s.LAID]) if view[s.PLAYERS] == 3 else 0)
    action = s.action_of_bid(min(safe, s.HIGHEST_BID))
    return action if action >= lowest_bid_in(view[s.LEGAL]) else s.PASS


@kernel
def _use_to_declarer(view: Row, hand: int, card: int) -> int:
    """How much a declarer wants a card. `hand` is all that its holder has seen of the side's cards."""
    suit, cards = suit_of(card), hand & suit_cards(suit_of(card))
    use = card - RANKS * suit
    if has(ACES, card):
        return use + 100
    if has(HALVES, card):
        married = has(marriages_in(hand), suit)
        use += 60 + s.MARRIAGE_POINTS[suit] // 10 if married else 40 if view[s.PHASE] == s.GIVE else 0
    if has(MATTIS, card):
        use += 50 if cards & ACES else 20
    return use if view[s.PHASE] == s.GIVE else use + 4 * count(cards) + 15 * (marriages_in(cards) != 0)


@kernel
def card_to_lay(view: Row) -> int:
    """Give the most useful card, or return or discard the least useful."""
    giving, cards = view[s.PHASE] == s.GIVE, view[s.LEGAL]
    hand, best, best_value = view[s.HANDS + view[s.TURN]] | view[s.GIVEN] * giving, 0, -1000
    while cards:
        value = _use_to_declarer(view, hand, lowest(cards)) * (1 if giving else -1)
        if value > best_value:
            best, best_value = lowest(cards), value
        cards = without_lowest(cards)
    return best
