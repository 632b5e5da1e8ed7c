"""The layout of observations and states. Version 1 never changes, because users' models were trained on it."""

from collections import namedtuple
from typing import Any

from marjapussi_env.engine.cards import CARDS, SUITS
from marjapussi_env.engine.layout import Field, size_of, starts_of

from .state import GOAL, MAX_PLAYERS, MAX_SIDES, OVER

OBSERVATION_VERSION = 1
NEEDS = GOAL + 2  # 12 down to 0 points, and "too many already"


CARD_FIELDS = (
    Field("hand", (CARDS,), 1, "the seat's cards"),
    Field("unseen", (CARDS,), 1, "cards in other hands, the widow or another seat's discards"),
    Field("trick", (CARDS,), 1, "the trick in play"),
    Field("heading", (CARDS,), 1, "unplayed cards that would take the trick so far"),
    Field("leads", (CARDS,), 1, "cards that were led"),
    Field("discards", (CARDS,), 1, "the seat's own discards"),
    Field("played", (MAX_PLAYERS, CARDS), 1, "by seat: cards played, the trick in play included"),
    Field("lacks", (MAX_PLAYERS, CARDS), 1, "by seat: unseen cards that the moves have shown it not to hold"),
    Field("won", (MAX_SIDES, CARDS), 1, "by side: cards won, less another seat's discards"),
)
SUIT_FIELDS = (
    Field("trumps", (SUITS,), 1, "the trump suit"),
    Field("suit_led", (SUITS,), 1, "the suit led to the trick in play"),
    Field("suit_due", (SUITS,), 1, "the suit to lead after a small marriage"),
    Field("suit_asked", (SUITS,), 1, "the suit of a half question that awaits its answer"),
    Field("named", (MAX_PLAYERS, SUITS), 1, "by seat: marriages that it declared or named"),
    Field("asked_half", (MAX_PLAYERS, SUITS), 1, "by seat: suits in which it has asked half"),
    Field("holds_half", (MAX_PLAYERS, SUITS), 1, "by seat: suits in which a question showed a half that it still has"),
    Field("married", (MAX_SIDES, SUITS), 1, "by side: its marriages"),
)
GLOBAL_FIELDS = (
    Field("phase", (OVER + 1,), 1, "lead, follow, discard, declare, answer whole, after no, answer half, over"),
    Field("turn", (MAX_PLAYERS,), 1, "the seat to act"),
    Field("leader", (MAX_PLAYERS,), 1, "the seat that leads this trick"),
    Field("winning", (MAX_PLAYERS,), 1, "the seat that is taking the trick so far"),
    Field("forehand", (MAX_PLAYERS,), 1, "the seat that leads the first trick"),
    Field("taker", (MAX_PLAYERS,), 1, "the seat that took the widow"),
    Field("asked_whole", (MAX_PLAYERS,), 1, "seats that have asked whole"),
    Field("denied_whole", (MAX_PLAYERS,), 1, "seats that have answered no to it"),
    Field("hand_sizes", (MAX_PLAYERS,), 13, "by seat: cards in hand"),
    Field("has_trick", (MAX_SIDES,), 1, "sides that have taken a trick, and so escaped Porvoo"),
    Field("mattis", (MAX_SIDES,), 8, "by side: aces and tens in `won`"),
    Field("court_points", (MAX_SIDES,), 36, "by side: K 4, Q 3 and J 2 in `won`"),
    Field("card_points", (MAX_SIDES,), 120, "by side: the same with A 11 and 10 10"),
    Field("marriage_points", (MAX_SIDES,), 5, "by side: points for this deal's marriages"),
    Field("scores", (MAX_SIDES,), GOAL, "by side: the score"),
    Field("needs", (MAX_SIDES, NEEDS), 1, "by side: 12 less score and marriage points, from 0 to 12; last, below 0"),
    Field("carry", (1,), GOAL, "carried points, saturating"),
    Field("players", (2,), 1, "3, 4"),
    Field("deck", (3,), 1, "28, 32, 36"),
    Field("counting", (3,), 1, "mattis, points, simple"),
    Field("must_trump", (1,), 1, "that rule is on"),
    Field("ace_spade_lead", (1,), 1, "that rule is on"),
)
HIDDEN_FIELDS = (
    Field("other_hands", (MAX_PLAYERS - 1, CARDS), 1, "the hands of relative seats 1 to 3"),
    Field("widow", (CARDS,), 1, "the widow, until it is taken"),
    Field("all_discards", (CARDS,), 1, "the discards, whoever made them"),
)
OBSERVATION_FIELDS = CARD_FIELDS + SUIT_FIELDS + GLOBAL_FIELDS
STATE_FIELDS = OBSERVATION_FIELDS + HIDDEN_FIELDS
OBSERVATION_SIZE = size_of(OBSERVATION_FIELDS)

Offsets = namedtuple("Offsets", starts_of(STATE_FIELDS))  # type: ignore[misc]
AT: Any = Offsets(**starts_of(STATE_FIELDS))
