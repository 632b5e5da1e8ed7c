"""The layout of observations and states. Version 1 never changes, because users' models are trained on it."""

from collections import namedtuple
from typing import Any

from marjapussi_env.engine.cards import CARDS, SUITS
from marjapussi_env.engine.layout import Field, size_of, starts_of

from .state import BIDS, HIGHEST_BID, MAX_PLAYERS, MAX_SIDES, OVER, STEP

OBSERVATION_VERSION = 1
SATURATED = 127  # the most that an int8 holds
_MOST_FIVES = HIGHEST_BID // STEP

OBSERVATION_FIELDS = (
    Field("hand", (CARDS,), 1, "the seat's cards"),
    Field("unseen", (CARDS,), 1, "cards in other hands, an untaken widow or another seat's discards"),
    Field("trick", (CARDS,), 1, "the trick in play"),
    Field("heading", (CARDS,), 1, "unplayed cards that would take the trick so far"),
    Field("leads", (CARDS,), 1, "cards that were led"),
    Field("received", (CARDS,), 1, "the cards that the declarer got, if the seat saw them: given, or the widow"),
    Field("laid", (CARDS,), 1, "the cards that the declarer returned or discarded, if the seat saw them"),
    Field("played", (MAX_PLAYERS, CARDS), 1, "by seat: cards played, the trick in play included"),
    Field("lacks", (MAX_PLAYERS, CARDS), 1, "by seat: unseen cards that the moves or the exchange show it not to hold"),
    Field("won", (MAX_SIDES, CARDS), 1, "by side: cards won, less another seat's discards"),
    Field("trumps", (SUITS,), 1, "the trump suit"),
    Field("suit_led", (SUITS,), 1, "the suit led to the trick in play"),
    Field("suit_asked", (SUITS,), 1, "the suit of a half question that is not settled yet"),
    Field("named", (MAX_PLAYERS, SUITS), 1, "by seat: marriages that it declared or named from its own hand"),
    Field("asked_half", (MAX_PLAYERS, SUITS), 1, "by seat: suits in which it has asked half"),
    Field("said_yes", (MAX_PLAYERS, SUITS), 1, "by seat: suits in which it has answered yes"),
    Field("married", (MAX_SIDES, SUITS), 1, "by side: its marriages"),
    Field(
        "ruled_out",
        (SUITS, MAX_PLAYERS, MAX_PLAYERS),
        1,
        "by suit, the queen's seat and the king's: talk and play show that they were not held so",
    ),
    Field(
        "bids", (MAX_PLAYERS, BIDS), 1, "by seat: its bids, from 60 to 420; bids only rise, so this is their order too"
    ),
    Field("phase", (OVER + 1,), 1, "the phase, in the order of the table of phases"),
    Field("turn", (MAX_PLAYERS,), 1, "the seat to act"),
    Field("forehand", (MAX_PLAYERS,), 1, "the seat on the dealer's left"),
    Field("barred", (MAX_PLAYERS,), 1, "seats that are barred from the first round of the auction"),
    Field("passed", (MAX_PLAYERS,), 1, "seats that have passed in the auction"),
    Field("passed_at", (MAX_PLAYERS,), _MOST_FIVES, "by seat: the bid that stood when it passed, over 5"),
    Field("bidder", (MAX_PLAYERS,), 1, "the seat with the highest bid"),
    Field("declarer", (MAX_PLAYERS,), 1, "the declarer"),
    Field("bid", (1,), _MOST_FIVES, "the highest bid, over 5"),
    Field("contract", (1,), _MOST_FIVES, "the contract, over 5"),
    Field("leader", (MAX_PLAYERS,), 1, "the seat that leads this trick, once the auction is over"),
    Field("winning", (MAX_PLAYERS,), 1, "the seat that is taking the trick so far"),
    Field("asked_whole", (MAX_PLAYERS,), 1, "seats that have asked whole"),
    Field("denied_whole", (MAX_PLAYERS,), 1, "seats that have answered no to it"),
    Field("may_not_declare", (MAX_PLAYERS,), 1, "seats that may no longer declare from their own hands"),
    Field("halves_only", (MAX_PLAYERS,), 1, "seats that may ask only halves"),
    Field("hand_sizes", (MAX_PLAYERS,), 14, "by seat: cards in hand"),
    Field("has_trick", (MAX_SIDES,), 1, "sides that have taken a trick"),
    Field("card_points", (MAX_SIDES,), 120, "by side: the points of the cards in `won`"),
    Field("marriage_points", (MAX_SIDES,), 56, "by side: the points of this deal's marriages, over 5"),
    Field("scores", (MAX_SIDES,), SATURATED, "by side: a score above 0, over 5, saturating"),
    Field("debts", (MAX_SIDES,), SATURATED, "by side: how far it is below 0, over 5, saturating"),
    Field("deep_debts", (MAX_SIDES,), SATURATED, "by side: the same over 500, rounded down, saturating"),
    Field("players", (2,), 1, "3, 4"),
    Field("style", (2,), 1, "Finnish, German"),
)
HIDDEN_FIELDS = (
    Field("other_hands", (MAX_PLAYERS - 1, CARDS), 1, "the hands of relative seats 1 to 3"),
    Field("all_received", (CARDS,), 1, "the cards given, or the widow, whoever saw them"),
    Field("all_laid", (CARDS,), 1, "the cards returned or discarded, whoever saw them"),
)
OBSERVATION_SIZE = size_of(OBSERVATION_FIELDS)

Offsets = namedtuple("Offsets", starts_of(OBSERVATION_FIELDS + HIDDEN_FIELDS))  # type: ignore[misc]
AT: Any = Offsets(**starts_of(OBSERVATION_FIELDS + HIDDEN_FIELDS))
