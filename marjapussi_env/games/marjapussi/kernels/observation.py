"""Encoding a row as one seat's observation and state."""

from marjapussi_env.engine.bits import count, spread
from marjapussi_env.engine.cards import CARDS, MATTIS, SUITS, card_points, court_points, suits_with_six
from marjapussi_env.engine.compiler import kernel

from . import state as s
from .layout import AT, NEEDS, OBSERVATION_SIZE
from .scoring import marriage_points
from .state import Bytes, Row
from .views import known_discards, unseen_cards


@kernel
def _encode_globals(row: Row, seat: int, out: Bytes) -> None:
    spread(out, AT.hand, CARDS, row[s.HANDS + seat])
    spread(out, AT.unseen, CARDS, unseen_cards(row, seat))
    spread(out, AT.trick, CARDS, row[s.TRICK])
    spread(out, AT.heading, CARDS, row[s.HEADING] & row[s.DECK] & ~s.cards_played(row))
    spread(out, AT.leads, CARDS, row[s.LEADS])
    spread(out, AT.discards, CARDS, known_discards(row, seat))
    spread(out, AT.trumps, SUITS, suits_with_six(row[s.TRUMPS]))
    spread(out, AT.suit_led, SUITS, suits_with_six(row[s.SUIT_LED]))
    spread(out, AT.suit_due, SUITS, suits_with_six(row[s.SUIT_DUE]))
    out[AT.suit_asked + row[s.SUIT_ASKED]] = row[s.PHASE] == s.ANSWER_HALF
    out[AT.phase + row[s.PHASE]] = 1
    players = row[s.PLAYERS]
    out[AT.turn + s.relative(row[s.TURN], seat, players)] = row[s.PHASE] != s.OVER
    out[AT.leader + s.relative(row[s.LEADER], seat, players)] = 1
    out[AT.winning + s.relative(row[s.WINNING], seat, players)] = row[s.TRICK] != 0
    out[AT.forehand + s.relative(row[s.FOREHAND], seat, players)] = 1
    out[AT.taker + s.relative(row[s.TAKER], seat, players)] = row[s.TAKER] != s.NOBODY
    out[AT.carry] = min(row[s.CARRY], s.GOAL)
    out[AT.players + players - 3] = 1
    out[AT.deck + ((count(row[s.DECK]) - 28) >> 2)] = 1
    out[AT.counting + row[s.COUNTING]] = 1
    out[AT.must_trump], out[AT.ace_spade_lead] = row[s.MUST_TRUMP], row[s.ACE_SPADE_LEAD]


@kernel
def _encode_seats(row: Row, seat: int, out: Bytes) -> None:
    unseen = unseen_cards(row, seat)
    for place in range(s.MAX_PLAYERS):
        present = place < row[s.PLAYERS]
        other = s.wrap(seat + place, row[s.PLAYERS]) if present else place  # an absent seat's words are all zero
        spread(out, AT.played + CARDS * place, CARDS, row[s.PLAYED + other])
        spread(out, AT.lacks + CARDS * place, CARDS, row[s.LACKS + other] & unseen)
        spread(out, AT.named + SUITS * place, SUITS, row[s.NAMED + other])
        spread(out, AT.asked_half + SUITS * place, SUITS, row[s.ASKED_HALF + other])
        spread(out, AT.holds_half + SUITS * place, SUITS, row[s.HOLDS_HALF + other])
        out[AT.asked_whole + place] = row[s.ASKED_WHOLE] >> other & 1
        out[AT.denied_whole + place] = row[s.DENIED_WHOLE] >> other & 1
        out[AT.hand_sizes + place] = s.cards_held(row, other) * present


@kernel
def _unscored(row: Row, side: int) -> int:
    """The side's points for marriages that its score does not include yet."""
    return 0 if row[s.PHASE] == s.OVER else marriage_points(row, side)


@kernel
def needs_index(row: Row, side: int) -> int:
    """The index in the one-hot field `needs`: the points that a side lacks for 12, or the last if it has too many."""
    needed = s.GOAL - row[s.SCORES + side] - _unscored(row, side)
    return needed if needed >= 0 else NEEDS - 1


@kernel
def _encode_sides(row: Row, seat: int, out: Bytes) -> None:
    spread(out, AT.won + CARDS * 2, CARDS, 0)  # with two sides, nothing else writes the third
    for place in range(row[s.SIDES]):
        side = s.wrap(s.side_of(row, seat) + place, row[s.SIDES])
        won = row[s.WON + side] | (known_discards(row, seat) if place == 0 else 0)
        spread(out, AT.won + CARDS * place, CARDS, won)
        spread(out, AT.married + SUITS * place, SUITS, row[s.MARRIED + side])
        out[AT.has_trick + place] = row[s.WON + side] != 0
        out[AT.mattis + place] = count(won & MATTIS)
        out[AT.court_points + place] = court_points(won)
        out[AT.card_points + place] = card_points(won)
        out[AT.marriage_points + place] = _unscored(row, side)
        out[AT.scores + place] = row[s.SCORES + side]
        out[AT.needs + NEEDS * place + needs_index(row, side)] = 1


@kernel
def encode(row: Row, seat: int, out: Bytes) -> None:
    """Write a seat's observation. It reads nothing that `blank` hides, so a row and its view give the same."""
    for i in range(AT.trumps, OBSERVATION_SIZE):  # the card fields before these are written whole
        out[i] = 0
    _encode_globals(row, seat, out)
    _encode_seats(row, seat, out)
    _encode_sides(row, seat, out)


@kernel
def encode_hidden_cards(row: Row, seat: int, state: Bytes) -> None:
    """Write the part of a state that follows the observation."""
    for place in range(1, s.MAX_PLAYERS):
        hand = row[s.HANDS + s.wrap(seat + place, row[s.PLAYERS])] if place < row[s.PLAYERS] else 0
        spread(state, AT.other_hands + CARDS * (place - 1), CARDS, hand)
    spread(state, AT.widow, CARDS, row[s.WIDOW] if row[s.TAKER] == s.NOBODY else 0)
    spread(state, AT.all_discards, CARDS, row[s.DISCARDS])
