"""The layout of insight: engineered features that a seat can compute from its view, as inputs for a network.

`engine/insight.py` has the fields that every game shares, and says what a place is. A number "in steps" is a
thermometer code over some marks: each entry rises from 0 to 1 between one mark and the next.
"""

from collections import namedtuple
from typing import Any

from marjapussi_env.engine.cards import MAX_TRICKS, RANKS, SUITS, YES
from marjapussi_env.engine.insight import COMMON_SUIT_INSIGHT
from marjapussi_env.engine.layout import Field, size_of, starts_of

from .state import EXCHANGED, MAX_PLAYERS, MAX_SIDES, OVER

INSIGHT_VERSION = 1
# After the slots of cards and marriages, `places` has one for `pass` and for the bids that are not legal. Then come
# the lowest legal bid, the next and so on, and the same for a raise. Higher ones share the last of their kind.
JUMPS = 10
PASS_SLOT = YES + 1
BID_SLOTS = PASS_SLOT + 1
RAISE_SLOTS = BID_SLOTS + JUMPS

SIGNALS = 5  # the sizes of a step in the auction that are told apart: 5, 10, 15, 20, and more
BID_MARKS = (55, 75, 95, 115, 130, 145, 160, 180, 200, 230, 270, 420)
NEED_MARKS = (0, 1, 10, 20, 30, 45, 60, 80, 100, 130, 170, 300)
MARGIN_MARKS = (-120, -80, -50, -25, -1, 0, 25, 50, 100)
SCORE_MARKS = (-400, -150, -60, -5, 0, 60, 130, 200, 300, 380, 440, 475, 500)
OUTCOMES = 4  # a contract made and lost, at two levels
HIGHER = 40  # the points between those levels
MORE = 25  # the points whose worth is given for each side


def _in_steps(marks: tuple[int, ...]) -> str:
    return f"in steps over {', '.join(map(str, marks))}"


SUIT_INSIGHT = (
    *COMMON_SUIT_INSIGHT,
    Field("received", (RANKS,), 1, "by place: the cards that the declarer got, if the seat saw them"),
    Field("returned", (RANKS,), 1, "by place: the cards that he returned, if the seat saw them"),
    Field("asked_half", (MAX_PLAYERS,), 1, "by seat: it has asked half in the suit"),
    Field("said_yes", (MAX_PLAYERS,), 1, "by seat: it has answered yes in the suit"),
    Field("married", (MAX_SIDES,), 1, "by side: it has married the suit"),
    Field("suit", (SUITS,), 1, "which suit it is"),
    Field("marriage", (3,), 1, "its marriage's points over 100, and that times `wholes` and `shared` of the seat"),
)
DEAL_INSIGHT = (
    Field("chances", (MAX_SIDES,), 1, "by side: its chance of winning the match at the start of the deal"),
    Field(
        "stakes",
        (MAX_SIDES, OUTCOMES),
        4,
        "by the side that declares, or yet may: 4 times the change in the seat's chance if it makes the contract, or "
        f"its next bid, and if it fails; in the auction and the exchange, the same for {HIGHER} points more",
    ),
    Field("worth", (2, MAX_SIDES), 4, f"if the contract is made, and if not: what {MORE} more points for a side add"),
    Field("porvoo", (MAX_SIDES,), 4, "by side: what it adds if that side, which has no trick yet, takes none"),
    Field("aims", (MAX_SIDES * (OUTCOMES + 3),), 4, "the last three fields, over a measure of how much is at stake"),
    Field("scores", (MAX_SIDES, len(SCORE_MARKS) - 1), 1, f"by side: its score, {_in_steps(SCORE_MARKS)}"),
    Field("goes_out", (MAX_SIDES, 2), 1, "by side: the contract would take it past 500; its points so far would"),
    Field("bid", (len(BID_MARKS) - 1,), 1, f"the highest bid, {_in_steps(BID_MARKS)}"),
    Field("raised", (2,), 4, "the contract is above the bid, and by how much, over 100"),
    Field("needed", (len(NEED_MARKS) - 1,), 1, f"the points that the declarer still needs, {_in_steps(NEED_MARKS)}"),
    Field(
        "margin",
        (len(MARGIN_MARKS) - 1,),
        1,
        f"the points left in cards and the last trick, less those needed, {_in_steps(MARGIN_MARKS)}",
    ),
    Field("points", (MAX_SIDES,), 5, "by side: its points so far, over 100"),
    Field("to_win", (2,), 2, "the points in this trick, over 25, and those still to be played, over 100"),
    Field(
        "strength",
        (5,),
        7,
        "the hand's aces and unbeatable cards over 2; the points of its cards, its marriages "
        "and the side's known marriages, over 100",
    ),
    Field("steps", (MAX_PLAYERS, 3, SIGNALS), 1, "by seat: its first, second and latest step in the auction, by size"),
    Field(
        "calls",
        (MAX_PLAYERS, 5),
        5,
        "by seat: it opened; it outbid its partner; its bids over 3; its highest bid, "
        "and the bid that it passed at, over 100",
    ),
    Field("has_trick", (MAX_SIDES,), 1, "sides that have taken a trick"),
    Field("has_trumps", (1,), 1, "trumps have been made"),
    Field("tricks_left", (MAX_TRICKS,), 1, "more than 0, more than 1, and so on"),
    Field("to_lay", (EXCHANGED,), 1, "cards still to give, return or discard in this phase: more than 0, and so on"),
    Field("phase", (OVER + 1,), 1, "as in the observation"),
    *(
        Field(name, (MAX_PLAYERS,), 1, "as in the observation")
        for name in (
            *("turn", "leader", "winning", "forehand", "barred", "passed", "bidder", "declarer"),
            *("asked_whole", "denied_whole", "may_not_declare", "halves_only"),
        )
    ),
    Field("german", (1,), 1, "the style is German"),
)
SUIT_SIZE, DEAL_SIZE = size_of(SUIT_INSIGHT), size_of(DEAL_INSIGHT)

HuutopussiSuitOffsets = namedtuple("HuutopussiSuitOffsets", starts_of(SUIT_INSIGHT))  # type: ignore[misc]
HuutopussiDealOffsets = namedtuple("HuutopussiDealOffsets", starts_of(DEAL_INSIGHT))  # type: ignore[misc]
IN_SUIT: Any = HuutopussiSuitOffsets(**starts_of(SUIT_INSIGHT))
IN_DEAL: Any = HuutopussiDealOffsets(**starts_of(DEAL_INSIGHT))
