"""The part of insight that every game has: cards by their place, beliefs about them, and the critic's hidden cards.

A card's *place* is the number of higher cards of its suit that are still in play. `in_play` is the cards that a seat
does not know to be played or discarded.
"""

from collections import namedtuple
from typing import Any

from . import state as s
from .beliefs import PILES, Piles, narrowed_piles, pile_weights
from .bits import count, has, highest, lowest, without_lowest
from .cards import (
    ASK_HALF,
    ASK_WHOLE,
    JACK,
    MARRY,
    MATTIS,
    NO,
    RANKS,
    SUITS,
    YES,
    above,
    court_points,
    halves_of,
    suit_cards,
    suit_of,
)
from .compiler import kernel
from .layout import Field, size_of, starts_of
from .state import MAX_PLAYERS, Bytes, Floats, Row
from .tricks import unmarried

# `places` sends each action to a slot. A suit has its nine places, marrying it and asking half in it. After the four
# suits come ask whole, no and yes.
SUIT_SLOTS = RANKS + 2
SUITS_SLOTS = SUITS * SUIT_SLOTS
_THIRD = 1 / 3

# Every game's `suit_insight` begins with these fields.
COMMON_SUIT_INSIGHT = (
    Field("hand", (RANKS,), 1, "by place: the seat's cards"),
    Field("beliefs", (PILES, RANKS), 1, "by pile and place: the chance that the card is there"),
    Field("mattis", (RANKS,), 1, "by place: aces and tens"),
    Field("courts", (RANKS,), 1, "by place: court points, over 4"),
    Field("halves", (RANKS,), 1, "by place: a king and a queen that may yet marry"),
    Field("heading", (RANKS,), 1, "by place: cards that would take the trick so far"),
    Field("played", (MAX_PLAYERS, RANKS), 1, "by seat and rank: cards played"),
    Field("leads", (RANKS,), 1, "by rank: cards that were led"),
    Field("thrown", (RANKS,), 1, "by rank: cards played to a trick of another suit"),
    Field("fed", (RANKS,), 1, "by rank: cards played to a trick that their player's side took"),
    Field("counts", (3,), 3, "over 3: the cards in play, those of the seat that no other can beat, and the leads"),
    Field("lengths", (1 + PILES,), 3, "for the seat and each pile: the cards expected there, over 3"),
    Field("voids", (1 + PILES,), 1, "for the seat and each pile: the chance that it has none"),
    Field("wholes", (1 + PILES,), 1, "for the seat and each pile: the chance that it has an undeclared marriage"),
    Field("shared", (2,), 1, "by partnership: the chance of one that is split between its hands"),
    Field("roles", (5,), 1, "the suit is trumps, was led, is due, is asked about, has a legal card"),
    Field("last_led", (MAX_PLAYERS,), 1, "by seat: it led this suit last"),
    Field("last_thrown", (MAX_PLAYERS,), 1, "by seat: it played this suit when it last did not follow"),
)
HIDDEN_INSIGHT = (
    Field("holders", (PILES, RANKS), 1, "by pile and place: the card is there"),
    Field("lengths", (PILES,), 3, "by pile: its cards, over 3"),
    Field("voids", (PILES,), 1, "by pile: it has none"),
    Field("wholes", (PILES,), 1, "by pile: it has an undeclared marriage"),
    Field("shared", (2,), 1, "by partnership: it has one, in one hand or in two"),
)
HIDDEN_SIZE = size_of(HIDDEN_INSIGHT)

CommonOffsets = namedtuple("CommonOffsets", starts_of(COMMON_SUIT_INSIGHT))  # type: ignore[misc]
HiddenOffsets = namedtuple("HiddenOffsets", starts_of(HIDDEN_INSIGHT))  # type: ignore[misc]
IN_SUIT: Any = CommonOffsets(**starts_of(COMMON_SUIT_INSIGHT))
IN_HIDDEN: Any = HiddenOffsets(**starts_of(HIDDEN_INSIGHT))


@kernel
def clear_floats(out: Floats, size: int) -> None:
    for at in range(size):
        out[at] = 0


@kernel
def place_of(card: int, in_play: int) -> int:
    """A card's place: the number of higher cards of its suit that are in play."""
    return count(in_play & above(card))


@kernel
def has_marriage(row: Row, cards: int, suit: int) -> bool:
    return has(unmarried(row), suit) and count(cards & halves_of(suit)) == 2


@kernel
def write_places(row: Row, seat: int, in_play: int, out: Bytes) -> None:
    """Write the slot among a network's logits of each card, and of each word about marriages.

    Adjacent cards of the hand are equivalent, and share a slot, if they are worth no points and do the same to this
    trick.
    """
    hand = row[s.HANDS + seat]
    for suit in range(SUITS):
        first, place, higher = SUIT_SLOTS * suit, 0, s.NOBODY
        for rank in range(RANKS - 1, -1, -1):
            card = RANKS * suit + rank
            out[card] = first + min(place, RANKS - 1)
            if has(in_play, card):
                low = rank < JACK and has(hand, card)
                if low and higher != s.NOBODY and has(row[s.HEADING], card) == has(row[s.HEADING], higher):
                    out[card] = out[higher]
                place, higher = place + 1, card if low else s.NOBODY
        out[MARRY + suit], out[ASK_HALF + suit] = first + RANKS, first + RANKS + 1
    out[ASK_WHOLE], out[NO], out[YES] = SUITS_SLOTS, SUITS_SLOTS + 1, SUITS_SLOTS + 2


@kernel
def write_cards(row: Row, seat: int, in_play: int, allowed: Piles, sizes: Piles, out: Floats) -> None:
    """Write the features of each suit that are by place, and the beliefs about its lengths and voids.

    `allowed` is the cards that each pile may hold.
    """
    a, b, c = narrowed_piles(allowed, sizes)
    x, y, z = pile_weights((a, b, c), sizes)
    hand, heading = row[s.HANDS + seat], row[s.HEADING]
    for suit in range(SUITS):
        cards = in_play & suit_cards(suit)
        out[suit, IN_SUIT.counts] = count(cards) * _THIRD
        out[suit, IN_SUIT.counts + 1] = count(cards >> (highest(cards & ~hand) + 1)) * _THIRD
        out[suit, IN_SUIT.counts + 2] = count(row[s.LEADS] & suit_cards(suit)) * _THIRD
        out[suit, IN_SUIT.lengths], out[suit, IN_SUIT.voids] = count(hand & cards) * _THIRD, hand & cards == 0
        lengths, voids = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
        for place in range(count(cards)):
            card = highest(cards)
            cards ^= 1 << card
            in_a, in_b, in_c = x * has(a, card), y * has(b, card), z * has(c, card)
            share = 1 / (in_a + in_b + in_c + 1e-30)
            beliefs = (in_a * share, in_b * share, in_c * share)
            for pile in range(PILES):
                out[suit, IN_SUIT.beliefs + RANKS * pile + place] = beliefs[pile]
            lengths = (lengths[0] + beliefs[0], lengths[1] + beliefs[1], lengths[2] + beliefs[2])
            voids = (voids[0] * (1 - beliefs[0]), voids[1] * (1 - beliefs[1]), voids[2] * (1 - beliefs[2]))
            out[suit, IN_SUIT.hand + place], out[suit, IN_SUIT.heading + place] = has(hand, card), has(heading, card)
            out[suit, IN_SUIT.mattis + place] = has(MATTIS, card)
            out[suit, IN_SUIT.courts + place] = court_points(1 << card) / 4
        for pile in range(PILES):
            out[suit, IN_SUIT.lengths + 1 + pile] = lengths[pile] * _THIRD
            out[suit, IN_SUIT.voids + 1 + pile] = voids[pile]


@kernel
def write_play(row: Row, seat: int, player: int, card: int, led: int, leads: bool, out: Floats) -> None:
    """Write that `player` played a card to a trick in the suit `led`. Call it for each card in the order of play."""
    suit, place = suit_of(card), s.relative(player, seat, row[s.PLAYERS])
    rank = card - RANKS * suit
    out[suit, IN_SUIT.played + RANKS * place + rank] = 1
    out[suit, IN_SUIT.fed + rank] = has(row[s.WON + s.side_of(row, player)], card)
    if leads or suit != led:
        out[suit, (IN_SUIT.leads if leads else IN_SUIT.thrown) + rank] = 1
        for each in range(SUITS):
            out[each, (IN_SUIT.last_led if leads else IN_SUIT.last_thrown) + place] = each == suit


@kernel
def write_hidden(row: Row, seat: int, in_play: int, out: Floats) -> None:
    """Write where the cards that a seat has not seen really are. The row is a whole game, and not a view."""
    players, rest = row[s.PLAYERS], in_play & ~row[s.HANDS + seat]
    for suit in range(SUITS):
        clear_floats(out[suit], HIDDEN_SIZE)
        for side in range(2 if players == 4 else 0):
            one = s.wrap(seat + side, players)
            both = row[s.HANDS + one] | row[s.HANDS + s.partner_of(one)]
            out[suit, IN_HIDDEN.shared + side] = has_marriage(row, both, suit)
    for pile in range(PILES):
        cards = rest if pile == PILES - 1 else row[s.HANDS + s.wrap(seat + pile + 1, players)]
        rest ^= cards
        for suit in range(SUITS):
            out[suit, IN_HIDDEN.lengths + pile] = count(cards & suit_cards(suit)) * _THIRD
            out[suit, IN_HIDDEN.voids + pile] = cards & suit_cards(suit) == 0
            out[suit, IN_HIDDEN.wholes + pile] = has_marriage(row, cards, suit)
        while cards:
            card = lowest(cards)
            out[suit_of(card), IN_HIDDEN.holders + RANKS * pile + place_of(card, in_play)] = 1
            cards = without_lowest(cards)
