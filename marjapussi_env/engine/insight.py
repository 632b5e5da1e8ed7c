"""The part of insight that every game has: cards by their place, beliefs about them, and the critic's hidden cards.

A card's *place* is the number of higher cards of its suit that are still in play. `in_play` is the cards that a seat
does not know to be played or discarded.
"""

from collections import namedtuple
from typing import Any

import numpy as np

from . import state as s
from .beliefs import PILES, Piles, narrowed_piles, pile_weights
from .bits import count, has, highest, lowest, spread, without_lowest
from .cards import (
    ASK_HALF,
    ASK_WHOLE,
    JACK,
    JACKS,
    KING,
    MARRY,
    MATTIS,
    NO,
    ONE_SUIT,
    RANKS,
    SIXES,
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
_WORTHLESS = JACKS - SIXES  # the ranks below the jack
# For five ranks: at [in play, cards], those cards as a set of places.
_FIVE_BY_PLACE = np.array(
    [
        [
            sum(1 << (live >> rank + 1).bit_count() for rank in range(5) if (live & cards) >> rank & 1)
            for cards in range(32)
        ]
        for live in range(32)
    ],
    np.uint8,
)
# What the order of the cards played adds to the sets in the row: the suit led to the latest trick, the number of cards
# in that trick, the cards that were thrown off, and a byte for each suit with its `last_led` and `last_thrown`.
Trail = tuple[int, int, int, int]
NO_PLAYS = (0, 0, 0, 0)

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
def _of_suit(cards: int, suit: int) -> int:
    """The cards of one suit, as a set of ranks."""
    return cards >> RANKS * suit & ONE_SUIT


@kernel
def _by_place(ranks: int, live: int) -> int:
    """A set of ranks as a set of places, given the ranks of the suit that are in play."""
    upper, lower = _FIVE_BY_PLACE[live >> 4, ranks >> 4], _FIVE_BY_PLACE[live & 15, ranks & 15]
    return np.int64(upper) | np.int64(lower) << count(live >> 4)


@kernel
def has_marriage(row: Row, cards: int, suit: int) -> bool:
    return has(unmarried(row), suit) and count(cards & halves_of(suit)) == 2


@kernel
def write_places(row: Row, seat: int, in_play: int, out: Bytes) -> None:
    """Write the slot among a network's logits of each card, and of each word about marriages.

    Adjacent cards of the hand are equivalent, and share a slot, if they are worth no points and do the same to this
    trick.
    """
    low, heading = row[s.HANDS + seat] & in_play & _WORTHLESS, row[s.HEADING]
    for suit in range(SUITS):
        first, live = SUIT_SLOTS * suit, _of_suit(in_play, suit)
        for rank in range(RANKS):
            out[RANKS * suit + rank] = first + count(live >> rank + 1)
        out[MARRY + suit], out[ASK_HALF + suit] = first + RANKS, first + RANKS + 1
    left = low
    while left:
        card = highest(left)
        left ^= 1 << card
        higher = in_play & above(card)
        alike = higher & -higher & low & (heading if has(heading, card) else ~heading)
        out[card] = out[lowest(alike) if alike else card]
    out[ASK_WHOLE], out[NO], out[YES] = SUITS_SLOTS, SUITS_SLOTS + 1, SUITS_SLOTS + 2


@kernel
def _write_beliefs(allowed: Piles, weights: tuple[float, float, float], live: int, out: Floats) -> None:
    """Write where one suit's unseen cards probably are. `allowed` and `live` are sets of ranks."""
    (a, b, c), (x, y, z) = allowed, weights
    lengths, voids, left = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0), (a | b | c) & live
    while left:
        rank = highest(left)
        left ^= 1 << rank
        in_a, in_b, in_c = x * (a >> rank & 1), y * (b >> rank & 1), z * (c >> rank & 1)
        share, at = 1 / (in_a + in_b + in_c + 1e-30), IN_SUIT.beliefs + count(live >> rank + 1)
        beliefs = (in_a * share, in_b * share, in_c * share)
        out[at], out[at + RANKS], out[at + 2 * RANKS] = beliefs
        lengths = (lengths[0] + beliefs[0], lengths[1] + beliefs[1], lengths[2] + beliefs[2])
        voids = (voids[0] * (1 - beliefs[0]), voids[1] * (1 - beliefs[1]), voids[2] * (1 - beliefs[2]))
    for pile in range(PILES):
        out[IN_SUIT.lengths + 1 + pile], out[IN_SUIT.voids + 1 + pile] = lengths[pile] * _THIRD, voids[pile]


@kernel
def write_cards(row: Row, seat: int, in_play: int, allowed: Piles, sizes: Piles, out: Floats) -> None:
    """Write the features of each suit that are by place, and the beliefs about its lengths and voids.

    `allowed` is the cards that each pile may hold.
    """
    a, b, c = narrowed_piles(allowed, sizes)
    x, y, z = pile_weights((a, b, c), sizes)
    hand, heading, leads = row[s.HANDS + seat], row[s.HEADING], row[s.LEADS]
    for suit in range(SUITS):
        to, live, own = out[suit], _of_suit(in_play, suit), _of_suit(hand & in_play, suit)
        to[IN_SUIT.counts] = count(live) * _THIRD
        to[IN_SUIT.counts + 1] = count(live >> (highest(live & ~own) + 1)) * _THIRD
        to[IN_SUIT.counts + 2] = count(_of_suit(leads, suit)) * _THIRD
        to[IN_SUIT.lengths], to[IN_SUIT.voids] = count(own) * _THIRD, own == 0
        spread(to, IN_SUIT.hand, RANKS, _by_place(own, live))
        spread(to, IN_SUIT.heading, RANKS, _by_place(_of_suit(heading, suit), live))
        spread(to, IN_SUIT.mattis, RANKS, (1 << count(live & MATTIS)) - 1)
        for rank in range(KING, JACK - 1, -1):  # a card that is gone leaves its place to the next
            to[IN_SUIT.courts + count(live >> rank + 1)] = court_points(live & 1 << rank) / 4
        _write_beliefs((_of_suit(a, suit), _of_suit(b, suit), _of_suit(c, suit)), (x, y, z), live, to)


@kernel
def with_play(trail: Trail, players: int, place: int, card: int) -> Trail:
    """The trail after the relative seat `place` has played a card. It has no branch, since none could be predicted."""
    led, in_trick, thrown, latest = trail
    suit, leads = suit_of(card), in_trick == 0
    led = suit if leads else led
    throws = suit != led
    seat_bit = int(leads | throws) << place + MAX_PLAYERS * throws
    latest = latest & ~(seat_bit * 0x01010101) | seat_bit << 8 * suit
    return led, s.wrap(in_trick + 1, players), thrown | int(throws) << card, latest


@kernel
def write_plays(row: Row, seat: int, trail: Trail, out: Floats) -> None:
    """Write the history of play: who played, led, threw off or fed each card."""
    fed, leads, (_, _, thrown, latest) = 0, row[s.LEADS], trail
    for place in range(row[s.PLAYERS]):
        player = s.wrap(seat + place, row[s.PLAYERS])
        played = row[s.PLAYED + player]
        fed |= played & row[s.WON + s.side_of(row, player)]
        for suit in range(SUITS):
            spread(out[suit], IN_SUIT.played + RANKS * place, RANKS, _of_suit(played, suit))
    for suit in range(SUITS):
        spread(out[suit], IN_SUIT.leads, RANKS, _of_suit(leads, suit))
        spread(out[suit], IN_SUIT.thrown, RANKS, _of_suit(thrown, suit))
        spread(out[suit], IN_SUIT.fed, RANKS, _of_suit(fed, suit))
        spread(out[suit], IN_SUIT.last_led, 8, latest >> 8 * suit)  # `last_thrown` adjoins it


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
