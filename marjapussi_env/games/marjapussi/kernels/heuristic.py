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
    above,
    halves_of,
    suit_cards,
    suit_of,
)
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.tricks import unmarried

from . import state as s
from .scoring import marriage_points
from .state import Row
from .views import unseen_cards

# Steering for exactly 12.


@kernel
def points_needed(view: Row) -> int:
    """How far the side to act is from 12, counting this deal's marriages. Below 0, it will overshoot."""
    side = s.side_of(view, view[s.TURN])
    return s.GOAL - view[s.SCORES + side] - marriage_points(view, side)


@kernel
def matti_lead(view: Row) -> int:
    """Our mattis less those of the best other side."""
    ours, theirs = s.side_of(view, view[s.TURN]), 0
    for side in range(view[s.SIDES]):
        if side != ours:
            theirs = max(theirs, count(view[s.WON + side] & MATTIS))
    return count(view[s.WON + ours] & MATTIS) - theirs


@kernel
def aims(view: Row) -> tuple[bool, bool]:
    """Whether we want *cards*, and whether we want the last trick."""
    needed, for_cards = points_needed(view), 1 + view[s.CARRY]
    if needed < 0 or needed > for_cards:  # too many already, so deny the others; or room for both
        return True, True
    if view[s.WON + s.side_of(view, view[s.TURN])] == 0:  # Porvoo is worse than any overshoot
        return True, False
    if needed == for_cards and (needed > 1 or matti_lead(view) >= 0):
        return True, False
    return False, needed > 0


@kernel
def wants_marriage(view: Row) -> bool:
    needed = points_needed(view)
    left = needed - (1 if view[s.TRUMPS] else 2)
    # Landing on 12 early is only safe if *cards* is going elsewhere.
    return needed < 0 or left > 0 or (left == 0 and matti_lead(view) < 0)


# Reading the cards.


@kernel
def is_safe(view: Row, card: int) -> bool:
    """Whether the card is likely to win the trick."""
    return likely_to_hold(view, card, unseen_cards(view, view[s.TURN]))


@kernel
def worth_keeping(view: Row, card: int) -> int:
    """A score for how much the seat to act would like to keep a card."""
    me, suit = view[s.TURN], suit_of(card)
    hand, unseen = view[s.HANDS + me] & suit_cards(suit), unseen_cards(view, me) & suit_cards(suit)
    worth = card - RANKS * suit + 20 * has(MATTIS, card) + 10 * has(view[s.TRUMPS], card)
    if unseen & above(card) == 0:
        worth += 6
    if has(HALVES, card) and has(unmarried(view), suit):
        if count(hand & HALVES) == 2:
            worth += 16
        elif view[s.PLAYERS] == 4 and unseen & HALVES:
            worth += 6
    if hand & TENS and unseen & ACES and count(hand) == 2 and not has(TENS, card):  # the ten's last guard
        worth += 12
    return worth


# What each card is worth playing. The highest is chosen.


@kernel
def value_as_lead(view: Row, card: int) -> int:
    hand = view[s.HANDS + view[s.TURN]]
    length = count(hand & suit_cards(suit_of(card)))
    if is_safe(view, card) and has(MATTIS, card):  # cash it: trumps first, then from the longest suit
        return 200 + 20 * has(view[s.TRUMPS], card) + length
    if is_safe(view, card) and worth_keeping(view, card) < 16:
        return 100 + length
    return 2 * length - worth_keeping(view, card)


@kernel
def value_as_follow(view: Row, card: int) -> int:
    if has(view[s.HEADING], card):
        if is_safe(view, card):  # bring a matti home, the ten before the ace
            return 200 + 40 * has(MATTIS, card) - worth_keeping(view, card)
    elif s.side_of(view, view[s.WINNING]) == s.side_of(view, view[s.TURN]) and is_safe(view, winning_card(view)):
        keeps_a_trick = has(view[s.TRUMPS], card) or (has(ACES, card) and view[s.TRUMPS] == 0)
        if has(MATTIS, card) and not keeps_a_trick:  # feed the partner
            return 100 - worth_keeping(view, card)
    return -worth_keeping(view, card)


@kernel
def value_as_discard(view: Row, card: int) -> int:
    hand = view[s.HANDS + view[s.TURN]]
    return -worth_keeping(view, card) - 2 * count(hand & suit_cards(suit_of(card)))  # empty a short suit


@kernel
def value_when_ducking(view: Row, card: int) -> int:
    """A card's value to a side that wants no tricks: shed the best card that loses, or else the cheapest."""
    loses = view[s.PHASE] == s.FOLLOW and not has(view[s.HEADING], card)
    return 100 + worth_keeping(view, card) if loses else -worth_keeping(view, card)


@kernel
def card_value(view: Row, card: int) -> int:
    wants_cards, wants_last_trick = aims(view)
    tricks_left = view[s.HAND_SIZE] - view[s.TRICKS_DONE]
    if view[s.PHASE] == s.DISCARD:
        return value_as_discard(view, card)
    if not wants_last_trick and tricks_left <= 3:  # be rid of whatever could take it
        return worth_keeping(view, card)
    if not wants_cards:
        return -worth_keeping(view, card) if wants_last_trick else value_when_ducking(view, card)
    return value_as_follow(view, card) if view[s.PHASE] == s.FOLLOW else value_as_lead(view, card)


@kernel
def best_suit(view: Row, suits: int) -> int:
    """The suit to marry or ask about: the longest, with mattis counting double."""
    hand, best, best_strength = view[s.HANDS + view[s.TURN]], 0, -1
    for suit in range(SUITS):
        strength = count(hand & suit_cards(suit)) + count(hand & suit_cards(suit) & MATTIS)
        if has(suits, suit) and strength > best_strength:
            best, best_strength = suit, strength
    return best


@kernel
def suits_worth_asking(view: Row) -> int:
    """The suits open to a half question whose other half the partner may hold."""
    me, suits = view[s.TURN], 0
    may_hold = unseen_cards(view, me) & ~view[s.LACKS + s.partner_of(me)]
    for suit in range(SUITS):
        if has(view[s.LEGAL], ASK_HALF + suit) and may_hold & halves_of(suit):
            suits |= 1 << suit
    return suits


@kernel
def heuristic_action(view: Row) -> int:
    """The baseline's move. It cashes aces, guards tens and halves, asks, feeds the partner and steers for 12."""
    legal = view[s.LEGAL]
    cards, marriages = legal & ALL_CARDS, legal >> MARRY & ALL_SUITS
    if cards == 0 or wants_marriage(view):
        if marriages:
            return MARRY + best_suit(view, marriages)
        if has(legal, ASK_WHOLE):
            return ASK_WHOLE
        if suits_worth_asking(view):
            return ASK_HALF + best_suit(view, suits_worth_asking(view))
    best, best_value = lowest(legal), -1000
    while cards:
        value = card_value(view, lowest(cards))
        if value > best_value:
            best, best_value = lowest(cards), value
        cards = without_lowest(cards)
    return best
