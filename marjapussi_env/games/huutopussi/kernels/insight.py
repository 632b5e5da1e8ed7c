"""Encoding a row as one seat's insight. It reads nothing that `blank` hides, so a row and its view give the same."""

from marjapussi_env.engine.bits import count, has, lowest, without_lowest
from marjapussi_env.engine.cards import (
    ACES,
    CARDS,
    KING,
    MAX_TRICKS,
    RANKS,
    SPADES,
    SUITS,
    card_points,
    marriages_in,
    suit_cards,
    suit_of,
)
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.insight import (
    NO_PLAYS,
    clear_floats,
    has_marriage,
    place_of,
    with_play,
    write_cards,
    write_hidden,
    write_places,
    write_plays,
)
from marjapussi_env.engine.tricks import unmarried

from . import state as s
from .auction import lowest_bid
from .beliefs import possible_piles, write_halves
from .heuristic_bidding import top_cards
from .insight_layout import (
    BID_MARKS,
    BID_SLOTS,
    DEAL_SIZE,
    IN_DEAL,
    IN_SUIT,
    JUMPS,
    PASS_SLOT,
    RAISE_SLOTS,
    SIGNALS,
    SUIT_SIZE,
)
from .scoring import points_of_marriages
from .stakes import write_in_steps, write_stakes
from .state import Bytes, Floats, Ints, Row, Rows
from .views import known_discards, known_widow, left_with_partner, sees_exchange

_OPENED, _OUTBID_PARTNER, _BIDS, _HIGHEST, _PASSED_AT, _CALLS = range(6)  # the entries of `calls`


@kernel
def _in_play(row: Row, seat: int) -> int:
    """The cards that the seat does not know to be played or discarded."""
    return row[s.DECK] & ~(s.cards_played(row) | known_discards(row, seat))


@kernel
def _write_bid_places(row: Row, out: Bytes) -> None:
    for action in range(s.PASS, s.ACTIONS):
        out[action] = PASS_SLOT
    if row[s.PHASE] == s.AUCTION or row[s.PHASE] == s.RAISE:
        first, cheapest = BID_SLOTS if row[s.PHASE] == s.AUCTION else RAISE_SLOTS, lowest_bid(row)
        for action in range(cheapest, s.ACTIONS):
            out[action] = first + min(action - cheapest, JUMPS - 1)


@kernel
def _write_by_place(cards: int, in_play: int, field: int, out: Floats) -> None:
    cards &= in_play
    while cards:
        out[suit_of(lowest(cards)), field + place_of(lowest(cards), in_play)] = 1
        cards = without_lowest(cards)


@kernel
def _write_cards(row: Row, seat: int, out: Floats) -> None:
    in_play, (allowed, sizes), saw = _in_play(row, seat), possible_piles(row, seat), sees_exchange(row, seat)
    write_cards(row, seat, in_play, allowed, sizes, out)
    _write_by_place(known_widow(row) | row[s.GIVEN] * saw, in_play, IN_SUIT.received, out)
    _write_by_place(row[s.LAID] * saw, in_play, IN_SUIT.returned, out)
    for suit in range(SUITS):
        if has_marriage(row, in_play, suit):
            write_halves(row, seat, suit, place_of(RANKS * suit + KING, in_play), out[suit])
        worth = s.MARRIAGE_POINTS[suit] / 100
        out[suit, IN_SUIT.suit + suit], out[suit, IN_SUIT.marriage] = 1, worth
        out[suit, IN_SUIT.marriage + 1] = worth * out[suit, IN_SUIT.wholes]
        out[suit, IN_SUIT.marriage + 2] = worth * out[suit, IN_SUIT.shared]


@kernel
def _write_plays(row: Row, seat: int, out: Floats) -> None:
    players, trail = row[s.PLAYERS], NO_PLAYS
    for index in range(row[s.AUCTION_MOVES] + row[s.FACE_DOWN], row[s.MOVE_COUNT]):
        card = s.action_of_move(row, index)
        if card < CARDS:
            trail = with_play(trail, players, s.relative(s.seat_of_move(row, index), seat, players), card)
    write_plays(row, seat, trail, out)


@kernel
def _write_roles(row: Row, seat: int, out: Floats) -> None:
    asking = row[s.PHASE] == s.ANSWER_HALF or row[s.PHASE] == s.AFTER_YES
    for suit in range(SUITS):
        cards = suit_cards(suit)
        out[suit, IN_SUIT.roles] = row[s.TRUMPS] == cards
        out[suit, IN_SUIT.roles + 1] = row[s.SUIT_LED] == cards
        out[suit, IN_SUIT.roles + 2] = suit == SPADES and row[s.LEADS] == 0 and row[s.HANDS + seat] & ACES == 0
        out[suit, IN_SUIT.roles + 3] = asking and row[s.SUIT_ASKED] == suit
        out[suit, IN_SUIT.roles + 4] = s.open_actions(row, seat) & cards != 0
        for place in range(row[s.PLAYERS]):
            bit = SUITS * s.wrap(seat + place, row[s.PLAYERS]) + suit
            out[suit, IN_SUIT.asked_half + place] = has(row[s.ASKED_HALF], bit)
            out[suit, IN_SUIT.said_yes + place] = has(row[s.SAID_YES], bit)
        for place in range(row[s.SIDES]):
            side = s.wrap(s.side_of(row, seat) + place, row[s.SIDES])
            out[suit, IN_SUIT.married + place] = has(row[s.MARRIED + side], suit)


@kernel
def _write_auction(row: Row, seat: int, out: Floats) -> None:
    """Write what each seat has called. An opening's step counts from 5 below the lowest bid."""
    standing, bidder, bid_once, bid_twice = (
        (s.LOWEST_GERMAN_BID if row[s.GERMAN] else s.LOWEST_BID) - s.STEP,
        s.NOBODY,
        0,
        0,
    )
    for index in range(row[s.AUCTION_MOVES]):
        place, action = s.relative(s.seat_of_move(row, index), seat, row[s.PLAYERS]), s.action_of_move(row, index)
        calls, steps = IN_DEAL.calls + _CALLS * place, IN_DEAL.steps + 3 * SIGNALS * place
        if action == s.PASS:
            out[IN_DEAL.passed + place], out[calls + _PASSED_AT] = 1, (bidder != s.NOBODY) * standing / 100
            continue
        size = min((s.bid_of(action) - standing) // s.STEP, SIGNALS) - 1
        if not has(bid_twice, place):
            out[steps + SIGNALS * has(bid_once, place) + size] = 1
        for each in range(SIGNALS):
            out[steps + 2 * SIGNALS + each] = each == size
        if bidder == s.NOBODY:
            out[calls + _OPENED] = 1
        elif row[s.PLAYERS] == 4 and bidder == s.partner_of(place):
            out[calls + _OUTBID_PARTNER] = 1
        standing, bidder, bid_once, bid_twice = (
            s.bid_of(action),
            place,
            bid_once | 1 << place,
            bid_twice | bid_once & 1 << place,
        )
        out[calls + _BIDS], out[calls + _HIGHEST] = min(out[calls + _BIDS] + 1 / 3, 5), standing / 100
    write_in_steps(row[s.BID], BID_MARKS, IN_DEAL.bid, out)
    raised = max(row[s.CONTRACT] - row[s.BID], 0)
    out[IN_DEAL.raised], out[IN_DEAL.raised + 1] = raised > 0, raised / 100


@kernel
def _write_strength(row: Row, seat: int, out: Floats) -> None:
    hand = row[s.HANDS + seat]
    of_side = hand | left_with_partner(row, seat) & ~s.cards_played(row)
    out[IN_DEAL.strength] = count(hand & ACES) / 2
    out[IN_DEAL.strength + 1] = count(top_cards(hand | s.cards_played(row)) & hand) / 2
    out[IN_DEAL.strength + 2] = card_points(hand) / 100
    out[IN_DEAL.strength + 3] = points_of_marriages(marriages_in(hand) & unmarried(row)) / 100
    out[IN_DEAL.strength + 4] = points_of_marriages(marriages_in(of_side) & unmarried(row)) / 100


@kernel
def _cards_to_lay(row: Row) -> int:
    if not s.GIVE <= row[s.PHASE] <= s.DISCARD:
        return 0
    return (s.widow_size(row) if row[s.PHASE] == s.DISCARD else s.EXCHANGED) - row[s.FACE_DOWN] % s.EXCHANGED


@kernel
def _write_deal(row: Row, seat: int, out: Floats) -> None:
    for place in range(row[s.SIDES]):
        out[IN_DEAL.has_trick + place] = row[s.WON + s.wrap(s.side_of(row, seat) + place, row[s.SIDES])] != 0
    for place in range(row[s.PLAYERS]):
        other = s.wrap(seat + place, row[s.PLAYERS])
        out[IN_DEAL.turn + place] = other == row[s.TURN] and row[s.PHASE] != s.OVER
        out[IN_DEAL.leader + place] = other == row[s.LEADER] and row[s.PHASE] != s.AUCTION
        out[IN_DEAL.winning + place] = other == row[s.WINNING] and row[s.TRICK] != 0
        out[IN_DEAL.forehand + place], out[IN_DEAL.barred + place] = other == row[s.FOREHAND], has(row[s.BARRED], other)
        out[IN_DEAL.bidder + place], out[IN_DEAL.declarer + place] = other == row[s.BIDDER], other == row[s.DECLARER]
        out[IN_DEAL.asked_whole + place] = has(row[s.ASKED_WHOLE], other)
        out[IN_DEAL.denied_whole + place] = has(row[s.DENIED_WHOLE], other)
        out[IN_DEAL.may_not_declare + place] = has(row[s.MAY_NOT_DECLARE], other)
        out[IN_DEAL.halves_only + place] = has(row[s.HALVES_ONLY], other)
    for left in range(MAX_TRICKS):
        out[IN_DEAL.tricks_left + left] = row[s.HAND_SIZE] - row[s.TRICKS_DONE] > left
    for left in range(_cards_to_lay(row)):
        out[IN_DEAL.to_lay + left] = 1
    out[IN_DEAL.phase + row[s.PHASE]], out[IN_DEAL.has_trumps], out[IN_DEAL.german] = (
        1,
        row[s.TRUMPS] != 0,
        row[s.GERMAN],
    )


@kernel(nogil=True)
def encode_insights(
    rows: Rows, seats: Ints, two_sides: Floats, three_sides: Floats, suits: Floats, deals: Floats, places: Bytes
) -> None:
    """Write each view's insight. `two_sides` and `three_sides` are the tables of match equity."""
    for i in range(len(rows)):
        row, seat = rows[i], seats[i]
        for suit in range(SUITS):
            clear_floats(suits[i, suit], SUIT_SIZE)
        clear_floats(deals[i], DEAL_SIZE)
        write_places(row, seat, _in_play(row, seat), places[i])
        _write_bid_places(row, places[i])
        _write_cards(row, seat, suits[i])
        _write_plays(row, seat, suits[i])
        _write_roles(row, seat, suits[i])
        _write_auction(row, seat, deals[i])
        _write_strength(row, seat, deals[i])
        _write_deal(row, seat, deals[i])
        write_stakes(row, seat, two_sides[row[s.GERMAN]] if row[s.SIDES] == 2 else three_sides[0], deals[i])


@kernel(nogil=True)
def encode_hidden(rows: Rows, seats: Ints, hidden: Floats) -> None:
    """Write where the unseen cards really are, for an asymmetric critic. The rows are whole games, and not views."""
    for i in range(len(rows)):
        write_hidden(rows[i], seats[i], _in_play(rows[i], seats[i]), hidden[i])
