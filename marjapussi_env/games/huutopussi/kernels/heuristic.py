"""The `heuristic` baseline: a club player's habits. It is frozen, so that results against it stay comparable."""

from marjapussi_env.engine.bits import count, has, lowest, without_lowest
from marjapussi_env.engine.card_sense import likely_to_hold, winning_card
from marjapussi_env.engine.cards import (
    ACES,
    ALL_CARDS,
    ALL_SUITS,
    ASK_HALF,
    ASK_WHOLE,
    HALVES,
    MARRY,
    MATTIS,
    RANKS,
    SUITS,
    TENS,
    halves_of,
    lone_halves_in,
    marriages_in,
    suit_cards,
    suit_of,
)
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.tricks import unmarried

from . import state as s
from .heuristic_bidding import call_after_exchange, call_in_auction, card_to_lay, first_step
from .state import Row
from .views import left_with_partner, may_hold, unseen_cards


@kernel
def _is_safe(view: Row, card: int) -> bool:
    me = view[s.TURN]
    return likely_to_hold(view, card, unseen_cards(view, me) & ~left_with_partner(view, me))


@kernel
def _worth_keeping(view: Row, card: int) -> int:
    me, suit = view[s.TURN], suit_of(card)
    hand, unseen = view[s.HANDS + me] & suit_cards(suit), unseen_cards(view, me) & suit_cards(suit)
    worth = card - RANKS * suit + 20 * has(MATTIS, card) + 10 * has(view[s.TRUMPS], card)
    if has(HALVES, card) and has(unmarried(view), suit):
        worth += 35 if marriages_in(hand) else 8 if view[s.PLAYERS] == 4 and unseen & HALVES else 0
    guards_ten = hand & TENS != 0 and unseen & ACES != 0 and count(hand) == 2 and not has(TENS, card)
    return worth + 12 * guards_ten


@kernel
def _card_value(view: Row, card: int) -> int:
    """How good a card is to play. The highest is chosen."""
    hand, keeping = view[s.HANDS + view[s.TURN]], _worth_keeping(view, card)
    if view[s.PHASE] != s.FOLLOW:
        length = count(hand & suit_cards(suit_of(card)))
        if _is_safe(view, card) and keeping < 40:  # cash it: trumps first, then mattis
            return 200 + 30 * has(view[s.TRUMPS], card) + 20 * has(MATTIS, card) + length
        return 2 * length - keeping
    if has(view[s.HEADING], card):
        return 200 + 40 * has(MATTIS, card) - keeping if _is_safe(view, card) else -keeping
    partner_takes = s.side_of(view, view[s.WINNING]) == s.side_of(view, view[s.TURN])
    feeds = partner_takes and has(TENS, card) and not has(view[s.TRUMPS], card) and _is_safe(view, winning_card(view))
    return 100 if feeds else -keeping


@kernel
def _dearest(suits: int) -> int:
    best = lowest(suits)
    for suit in range(SUITS):
        if has(suits, suit) and s.MARRIAGE_POINTS[suit] > s.MARRIAGE_POINTS[best]:
            best = suit
    return best


@kernel
def _question(view: Row) -> int:
    """The question that may bring a marriage, or NO_ACTION."""
    me, legal = view[s.TURN], view[s.LEGAL]
    partner = s.partner_of(me)
    possible = may_hold(view, me, partner)
    unasked = not has(view[s.DENIED_WHOLE], partner) and has(legal, ASK_WHOLE)
    wholes = marriages_in(possible) & unmarried(view) if unasked else 0
    halves = lone_halves_in(view[s.HANDS + me]) & unmarried(view) & lone_halves_in(possible)
    if wholes and (first_step(view, partner) > s.STEP or not halves):
        return ASK_WHOLE
    for suit in range(SUITS):
        if has(halves, suit) and left_with_partner(view, me) & halves_of(suit):
            return ASK_HALF + suit
    return ASK_HALF + _dearest(halves) if halves else s.NO_ACTION


@kernel
def heuristic_action(view: Row) -> int:
    """Bid what the hand and the partner's signal are worth, pass the useful cards, and cash marriages and top cards."""
    phase, legal = view[s.PHASE], view[s.LEGAL]
    if phase == s.AUCTION:
        return call_in_auction(view)
    if phase < s.LEAD:
        return call_after_exchange(view) if phase == s.RAISE else card_to_lay(view)
    if legal >> MARRY & ALL_SUITS:
        return MARRY + _dearest(legal >> MARRY & ALL_SUITS)
    if phase == s.DECLARE and view[s.PLAYERS] == 4 and _question(view) != s.NO_ACTION:
        return _question(view)
    cards, best, best_value = legal & ALL_CARDS, lowest(legal), -1000
    while cards:
        value = _card_value(view, lowest(cards))
        if value > best_value:
            best, best_value = lowest(cards), value
        cards = without_lowest(cards)
    return best
