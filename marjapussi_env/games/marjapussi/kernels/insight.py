"""Encoding a row as one seat's insight. It reads nothing that `blank` hides, so a row and its view give the same."""

from marjapussi_env.engine.beliefs import PILES
from marjapussi_env.engine.bits import count, has, spread
from marjapussi_env.engine.cards import (
    CARDS,
    KING,
    MAX_TRICKS,
    RANKS,
    SUITS,
    suit_cards,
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

from . import state as s
from .beliefs import possible_piles
from .insight_layout import (
    DEAL_SIZE,
    IN_DEAL,
    IN_SUIT,
    SUIT_SIZE,
)
from .layout import NEEDS
from .observation import needs_index
from .stakes import write_hauls, write_stakes
from .state import MAX_PLAYERS, Bytes, Floats, Ints, Row, Rows
from .views import FIRST_DISCARD, discards_made, known_discards

_TALK_SIZE = SUIT_SIZE - IN_SUIT.asked_half


@kernel
def _spaced(suits: int) -> int:
    """A set of suits, with its bits 16 apart."""
    return suits & 1 | (suits & 2) << 15 | (suits & 4) << 30 | (suits & 8) << 45


@kernel
def _in_play(row: Row, seat: int) -> int:
    """The cards that the seat does not know to be played or discarded."""
    return row[s.DECK] & ~(s.cards_played(row) | known_discards(row, seat))


@kernel
def _write_marriage(row: Row, seat: int, suit: int, king: int, out: Floats) -> None:
    """Write who may hold a suit's marriage. `king` is the king's place, and the queen has the next."""
    # `hand` and `beliefs` adjoin, and read as four piles.
    out[suit, IN_SUIT.halves + king] = out[suit, IN_SUIT.halves + king + 1] = 1
    for pile in range(1 + PILES):
        at = IN_SUIT.hand + RANKS * pile + king
        denied = pile < row[s.PLAYERS] and has(s.suits_not_wed(row, s.wrap(seat + pile, row[s.PLAYERS])), suit)
        out[suit, IN_SUIT.wholes + pile] = 0 if denied else out[suit, at] * out[suit, at + 1]
        if row[s.PLAYERS] == 4:
            partners_queen = out[suit, IN_SUIT.hand + RANKS * s.partner_of(pile) + king + 1]
            out[suit, IN_SUIT.shared + (pile & 1)] += out[suit, at] * partners_queen


@kernel
def _write_cards(row: Row, seat: int, out: Floats) -> None:
    in_play, (allowed, sizes) = _in_play(row, seat), possible_piles(row, seat)
    write_cards(row, seat, in_play, allowed, sizes, out)
    for suit in range(SUITS):
        if has_marriage(row, in_play, suit):
            _write_marriage(row, seat, suit, place_of(RANKS * suit + KING, in_play), out)


@kernel
def _write_plays(row: Row, seat: int, out: Floats) -> None:
    players, trail, discards_end = row[s.PLAYERS], NO_PLAYS, FIRST_DISCARD + discards_made(row)
    for index in range(row[s.MOVE_COUNT]):
        card = s.action_of_move(row, index)
        if card < CARDS and not FIRST_DISCARD <= index < discards_end:
            trail = with_play(trail, players, s.relative(s.seat_of_move(row, index), seat, players), card)
    write_plays(row, seat, trail, out)


@kernel
def _write_roles(row: Row, seat: int, out: Floats) -> None:
    # The row is read first, since numba must assume that every write may change it.
    trumps, led, due, legal = row[s.TRUMPS], row[s.SUIT_LED], row[s.SUIT_DUE], s.open_actions(row, seat)
    asked = row[s.SUIT_ASKED] if row[s.PHASE] == s.ANSWER_HALF else s.NOBODY
    for suit in range(SUITS):
        cards = suit_cards(suit)
        out[suit, IN_SUIT.roles], out[suit, IN_SUIT.roles + 1] = trumps == cards, led == cards
        out[suit, IN_SUIT.roles + 2], out[suit, IN_SUIT.roles + 3] = due == cards, asked == suit
        out[suit, IN_SUIT.roles + 4] = legal & cards != 0
    talk = 0  # 16 bits for each suit: its `asked_half`, `holds_half` and `married`, which adjoin
    for place in range(row[s.PLAYERS]):
        other = s.wrap(seat + place, row[s.PLAYERS])
        talk |= (_spaced(row[s.ASKED_HALF + other]) | _spaced(row[s.HOLDS_HALF + other]) << MAX_PLAYERS) << place
    for place in range(row[s.SIDES]):
        side = s.wrap(s.side_of(row, seat) + place, row[s.SIDES])
        talk |= _spaced(row[s.MARRIED + side]) << 2 * MAX_PLAYERS + place
    for suit in range(SUITS):
        spread(out[suit], IN_SUIT.asked_half, _TALK_SIZE, talk >> 16 * suit)


@kernel
def _write_deal(row: Row, seat: int, out: Floats) -> None:
    players = row[s.PLAYERS]
    for place in range(row[s.SIDES]):
        side = s.wrap(s.side_of(row, seat) + place, row[s.SIDES])
        out[IN_DEAL.has_trick + place] = row[s.WON + side] != 0
        out[IN_DEAL.needs + NEEDS * place + needs_index(row, side)] = 1
    turn = row[s.TURN] if row[s.PHASE] != s.OVER else s.NOBODY
    winning = row[s.WINNING] if row[s.TRICK] else s.NOBODY
    for index, other in enumerate((turn, row[s.LEADER], winning, row[s.FOREHAND], row[s.TAKER])):  # these fields adjoin
        out[IN_DEAL.turn + MAX_PLAYERS * index + s.relative(max(other, 0), seat, players)] = other != s.NOBODY
    for index, seats in enumerate((row[s.ASKED_WHOLE], row[s.DENIED_WHOLE])):
        from_viewer = (seats | seats << players) >> seat & (1 << players) - 1
        spread(out, IN_DEAL.asked_whole + MAX_PLAYERS * index, MAX_PLAYERS, from_viewer)
    spread(out, IN_DEAL.tricks_left, MAX_TRICKS, (1 << row[s.HAND_SIZE] - row[s.TRICKS_DONE]) - 1)
    out[IN_DEAL.carry], out[IN_DEAL.has_trumps] = min(row[s.CARRY], 3), row[s.TRUMPS] != 0
    out[IN_DEAL.phase + row[s.PHASE]] = out[IN_DEAL.counting + row[s.COUNTING]] = 1
    out[IN_DEAL.deck + ((count(row[s.DECK]) - 28) >> 2)] = 1
    out[IN_DEAL.must_trump], out[IN_DEAL.ace_spade_lead] = row[s.MUST_TRUMP], row[s.ACE_SPADE_LEAD]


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
        _write_cards(row, seat, suits[i])
        _write_plays(row, seat, suits[i])
        _write_roles(row, seat, suits[i])
        _write_deal(row, seat, deals[i])
        write_hauls(row, seat, deals[i])
        write_stakes(row, seat, two_sides if row[s.SIDES] == 2 else three_sides, deals[i])


@kernel(nogil=True)
def encode_hidden(rows: Rows, seats: Ints, hidden: Floats) -> None:
    """Write where the unseen cards really are, for an asymmetric critic. The rows are whole games, and not views."""
    for i in range(len(rows)):
        write_hidden(rows[i], seats[i], _in_play(rows[i], seats[i]), hidden[i])
