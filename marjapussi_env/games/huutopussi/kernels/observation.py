"""Encoding a row as one seat's observation and state."""

from marjapussi_env.engine.bits import spread
from marjapussi_env.engine.cards import CARDS, SUITS, card_points, suits_with_six
from marjapussi_env.engine.compiler import kernel

from . import state as s
from .layout import AT, OBSERVATION_SIZE, SATURATED
from .scoring import points_of_marriages
from .state import MAX_PLAYERS, Bytes, Row
from .views import known_discards, known_widow, may_hold, sees_exchange, unseen_cards

_SEATS_BY_SUITS = MAX_PLAYERS * SUITS
_EACH_NIBBLE, _EACH_SUIT = 0x1111111111111111, 0x0001000100010001


@kernel
def _turned(bits: int, width: int, each: int, seat: int, players: int) -> int:
    """Packed entries by seat, `width` bits each, counted from `seat`. `each` marks where every such group starts."""
    below = ((1 << width * seat) - 1) * each
    others = ((1 << width * (players - seat)) - 1) * each
    out_of_play = ((1 << width * MAX_PLAYERS) - (1 << width * players)) * each
    return bits >> width * seat & others | (bits & below) << width * (players - seat) | bits & out_of_play


@kernel
def _encode_cards(row: Row, seat: int, out: Bytes) -> None:
    unseen, saw_exchange = unseen_cards(row, seat), sees_exchange(row, seat)
    spread(out, AT.hand, CARDS, row[s.HANDS + seat])
    spread(out, AT.unseen, CARDS, unseen)
    spread(out, AT.trick, CARDS, row[s.TRICK])
    spread(out, AT.heading, CARDS, row[s.HEADING] & ~s.cards_played(row))
    spread(out, AT.leads, CARDS, row[s.LEADS])
    spread(out, AT.received, CARDS, known_widow(row) | row[s.GIVEN] * saw_exchange)
    spread(out, AT.laid, CARDS, row[s.LAID] * saw_exchange)
    for place in range(MAX_PLAYERS):
        present = place < row[s.PLAYERS]
        other = s.wrap(seat + place, row[s.PLAYERS]) if present else place  # an absent seat's words are all zero
        spread(out, AT.played + CARDS * place, CARDS, row[s.PLAYED + other])
        spread(out, AT.lacks + CARDS * place, CARDS, (unseen ^ may_hold(row, seat, other)) * (present and place > 0))
        out[AT.hand_sizes + place] = s.cards_held(row, other) * present


@kernel
def _encode_talk(row: Row, seat: int, out: Bytes) -> None:
    players = row[s.PLAYERS]
    spread(out, AT.trumps, SUITS, suits_with_six(row[s.TRUMPS]))
    out[AT.suit_asked + row[s.SUIT_ASKED]] = row[s.PHASE] == s.ANSWER_HALF or row[s.PHASE] == s.AFTER_YES
    spread(out, AT.named, _SEATS_BY_SUITS, _turned(row[s.NAMED], SUITS, 1, seat, players))
    spread(out, AT.asked_half, _SEATS_BY_SUITS, _turned(row[s.ASKED_HALF], SUITS, 1, seat, players))
    spread(out, AT.said_yes, _SEATS_BY_SUITS, _turned(row[s.SAID_YES], SUITS, 1, seat, players))
    by_king = _turned(row[s.RULED_OUT], 1, _EACH_NIBBLE, seat, players)
    spread(out, AT.ruled_out, 64, _turned(by_king, MAX_PLAYERS, _EACH_SUIT, seat, players))
    spread(out, AT.asked_whole, MAX_PLAYERS, _turned(row[s.ASKED_WHOLE], 1, 1, seat, players))
    spread(out, AT.denied_whole, MAX_PLAYERS, _turned(row[s.DENIED_WHOLE], 1, 1, seat, players))
    spread(out, AT.may_not_declare, MAX_PLAYERS, _turned(row[s.MAY_NOT_DECLARE], 1, 1, seat, players))
    spread(out, AT.halves_only, MAX_PLAYERS, _turned(row[s.HALVES_ONLY], 1, 1, seat, players))


@kernel
def _encode_auction(row: Row, seat: int, out: Bytes) -> None:
    players, standing = row[s.PLAYERS], 0
    for index in range(row[s.AUCTION_MOVES]):
        place, action = s.relative(s.seat_of_move(row, index), seat, players), s.action_of_move(row, index)
        if action == s.PASS:
            out[AT.passed + place], out[AT.passed_at + place] = 1, standing
        else:
            standing = s.LOWEST_BID // s.STEP + action - s.FIRST_BID
            out[AT.bids + s.BIDS * place + action - s.FIRST_BID] = 1
    out[AT.bid], out[AT.contract] = standing, row[s.CONTRACT] // s.STEP
    spread(out, AT.barred, MAX_PLAYERS, _turned(row[s.BARRED], 1, 1, seat, players))
    out[AT.bidder + s.relative(row[s.BIDDER], seat, players)] = row[s.BIDDER] != s.NOBODY
    out[AT.declarer + s.relative(row[s.DECLARER], seat, players)] = row[s.DECLARER] != s.NOBODY


@kernel
def _encode_turns(row: Row, seat: int, out: Bytes) -> None:
    players = row[s.PLAYERS]
    spread(out, AT.suit_led, SUITS, suits_with_six(row[s.SUIT_LED]))
    out[AT.phase + row[s.PHASE]] = out[AT.players + players - 3] = out[AT.style + row[s.GERMAN]] = 1
    out[AT.turn + s.relative(row[s.TURN], seat, players)] = row[s.PHASE] != s.OVER
    out[AT.forehand + s.relative(row[s.FOREHAND], seat, players)] = 1
    out[AT.leader + s.relative(row[s.LEADER], seat, players)] = row[s.PHASE] != s.AUCTION
    out[AT.winning + s.relative(row[s.WINNING], seat, players)] = row[s.TRICK] != 0


@kernel
def _encode_sides(row: Row, seat: int, out: Bytes) -> None:
    spread(out, AT.won + CARDS * 2, CARDS, 0)  # with two sides, nothing else writes the third
    for place in range(row[s.SIDES]):
        side = s.wrap(s.side_of(row, seat) + place, row[s.SIDES])
        won, score = row[s.WON + side] | (known_discards(row, seat) if place == 0 else 0), row[s.SCORES + side]
        spread(out, AT.won + CARDS * place, CARDS, won)
        spread(out, AT.married + SUITS * place, SUITS, row[s.MARRIED + side])
        out[AT.has_trick + place], out[AT.card_points + place] = row[s.WON + side] != 0, card_points(won)
        out[AT.marriage_points + place] = points_of_marriages(row[s.MARRIED + side]) // s.STEP
        out[AT.scores + place] = min(max(score, 0) // s.STEP, SATURATED)
        out[AT.debts + place] = min((max(-score, 0) + s.STEP - 1) // s.STEP, SATURATED)
        out[AT.deep_debts + place] = min(max(-score, 0) // s.GOAL, SATURATED)


@kernel
def encode(row: Row, seat: int, out: Bytes) -> None:
    """Write a seat's observation. It reads nothing that `blank` hides, so a row and its view give the same."""
    for i in range(AT.trumps, OBSERVATION_SIZE):  # the card fields before these are written whole
        out[i] = 0
    _encode_cards(row, seat, out)
    _encode_talk(row, seat, out)
    _encode_auction(row, seat, out)
    _encode_turns(row, seat, out)
    _encode_sides(row, seat, out)


@kernel
def encode_hidden_cards(row: Row, seat: int, state: Bytes) -> None:
    """Write the part of a state that follows the observation."""
    for place in range(1, MAX_PLAYERS):
        hand = row[s.HANDS + s.wrap(seat + place, row[s.PLAYERS])] if place < row[s.PLAYERS] else 0
        spread(state, AT.other_hands + CARDS * (place - 1), CARDS, hand)
    spread(state, AT.all_received, CARDS, row[s.GIVEN] | row[s.WIDOW])
    spread(state, AT.all_laid, CARDS, row[s.LAID])
