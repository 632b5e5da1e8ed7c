"""The layout of insight: engineered features that a seat can compute from its view, as inputs for a network.

`engine/insight.py` has the fields that every game shares, and says what a place is.
"""

from collections import namedtuple
from typing import Any

from marjapussi_env.engine.cards import MAX_TRICKS
from marjapussi_env.engine.insight import COMMON_SUIT_INSIGHT
from marjapussi_env.engine.layout import Field, size_of, starts_of

from .layout import NEEDS
from .state import MAX_PLAYERS, MAX_SIDES, OVER

INSIGHT_VERSION = 1
# What a side may play for.
LAST_TRICK, CARDS_POINT, MARRIAGE, FIRST_TRICK, AIMS = range(5)

SUIT_INSIGHT = (
    *COMMON_SUIT_INSIGHT,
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
SUIT_SIZE, DEAL_SIZE = size_of(SUIT_INSIGHT), size_of(DEAL_INSIGHT)

SuitOffsets = namedtuple("SuitOffsets", starts_of(SUIT_INSIGHT))  # type: ignore[misc]
DealOffsets = namedtuple("DealOffsets", starts_of(DEAL_INSIGHT))  # type: ignore[misc]
IN_SUIT: Any = SuitOffsets(**starts_of(SUIT_INSIGHT))
IN_DEAL: Any = DealOffsets(**starts_of(DEAL_INSIGHT))
