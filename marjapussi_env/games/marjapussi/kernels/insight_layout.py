"""The layout of insight: engineered features that a seat can compute from its view, as inputs for a network.

A card's *place* is the number of higher cards of its suit that are still in play. A *pile* is where an unseen card can
be: with relative seats 1 to 3 or, with three players, with seats 1 and 2 or in the widow or the discards.
"""

from collections import namedtuple
from typing import Any

from marjapussi_env.engine.cards import MAX_TRICKS, RANKS, SUITS
from marjapussi_env.engine.layout import Field, size_of, starts_of

from .layout import NEEDS
from .state import MAX_PLAYERS, MAX_SIDES, OVER

INSIGHT_VERSION = 1
PILES = 3
# What a side may play for.
LAST_TRICK, CARDS_POINT, MARRIAGE, FIRST_TRICK, AIMS = range(5)
# `places` sends each action to a slot. A suit has its nine places, marrying it and asking half in it. After the four
# suits come ask whole, no and yes.
SUIT_SLOTS = RANKS + 2
SUITS_SLOTS = SUITS * SUIT_SLOTS

SUIT_INSIGHT = (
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
    Field("asked_half", (MAX_PLAYERS,), 1, "by seat: it has asked half in the suit"),
    Field("holds_half", (MAX_PLAYERS,), 1, "by seat: a question showed a half that it still has"),
    Field("married", (MAX_SIDES,), 1, "by side: it has married the suit"),
)
DEAL_INSIGHT = (
    Field("worth", (MAX_SIDES, AIMS), 8, "by side: what the last trick, *cards*, a marriage and escaping Porvoo add"),
    Field("aims", (MAX_SIDES, AIMS), 1, "`worth`, scaled so that the sizes of its first three add up to about 1"),
    Field("outlook", (MAX_SIDES,), 4, "by side: the expected change by the deal's end, without more marriages"),
    Field(
        "stakes",
        (1 + MAX_SIDES, MAX_SIDES, MAX_SIDES),
        4,
        "by who marries next (first nobody), takes the last trick and wins *cards*: the seat's gain over its outlook",
    ),
    Field("chances", (MAX_SIDES,), 1, "by side: its chance of winning the match at the start of the deal"),
    Field("cards_odds", (MAX_SIDES,), 1, "by side: a rough chance of winning *cards*"),
    Field("haul_leads", (MAX_SIDES,), 7, "by side: its haul less the best other, in pairs of mattis"),
    Field("court_leads", (MAX_SIDES,), 3, "by side: its court points less the best other's, over 12"),
    Field("to_win", (2, 2), 4, "in this trick and in those to come: mattis over 2, and court points over 12"),
    Field("has_trick", (MAX_SIDES,), 1, "sides that have taken a trick"),
    Field("needs", (MAX_SIDES, NEEDS), 1, "by side: as in the observation"),
    Field("carry", (1,), 3, "carried points, saturating"),
    Field("has_trumps", (1,), 1, "trumps have been made"),
    Field("tricks_left", (MAX_TRICKS,), 1, "more than 0, more than 1, and so on"),
    Field("phase", (OVER + 1,), 1, "as in the observation"),
    *(
        Field(name, (MAX_PLAYERS,), 1, "as in the observation")
        for name in ("turn", "leader", "winning", "forehand", "taker", "asked_whole", "denied_whole")
    ),
    Field("deck", (3,), 1, "as in the observation"),
    Field("counting", (3,), 1, "as in the observation"),
    Field("must_trump", (1,), 1, "as in the observation"),
    Field("ace_spade_lead", (1,), 1, "as in the observation"),
)
HIDDEN_INSIGHT = (
    Field("holders", (PILES, RANKS), 1, "by pile and place: the card is there"),
    Field("lengths", (PILES,), 3, "by pile: its cards, over 3"),
    Field("voids", (PILES,), 1, "by pile: it has none"),
    Field("wholes", (PILES,), 1, "by pile: it has an undeclared marriage"),
    Field("shared", (2,), 1, "by partnership: it has one, in one hand or in two"),
)
SUIT_SIZE, DEAL_SIZE, HIDDEN_SIZE = map(size_of, (SUIT_INSIGHT, DEAL_INSIGHT, HIDDEN_INSIGHT))


SuitOffsets = namedtuple("SuitOffsets", starts_of(SUIT_INSIGHT))  # type: ignore[misc]
DealOffsets = namedtuple("DealOffsets", starts_of(DEAL_INSIGHT))  # type: ignore[misc]
HiddenOffsets = namedtuple("HiddenOffsets", starts_of(HIDDEN_INSIGHT))  # type: ignore[misc]
IN_SUIT: Any = SuitOffsets(**starts_of(SUIT_INSIGHT))
IN_DEAL: Any = DealOffsets(**starts_of(DEAL_INSIGHT))
IN_HIDDEN: Any = HiddenOffsets(**starts_of(HIDDEN_INSIGHT))
