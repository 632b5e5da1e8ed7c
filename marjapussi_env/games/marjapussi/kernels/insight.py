"""Encoding a row as one seat's insight. It reads nothing that `blank` hides, so a row and its view give the same."""

from marjapussi_env.engine.bits import count, has, highest, lowest, without_lowest
from marjapussi_env.engine.cards import (
    ASK_HALF,
    ASK_WHOLE,
    CARDS,
    JACK,
    KING,
    MARRY,
    MATTIS,
    MAX_TRICKS,
    NO,
    RANKS,
    SUITS,
    YES,
    above,
    court_points,
    halves_of,
    suit_cards,
    suit_of,
)
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.tricks import unmarried

from . import state as s
from .beliefs import pile_weights, possible_piles
from .insight_layout import (
    DEAL_SIZE,
    HIDDEN_SIZE,
    IN_DEAL,
    IN_HIDDEN,
    IN_SUIT,
    PILES,
    SUIT_SIZE,
    SUIT_SLOTS,
    SUITS_SLOTS,
)
from .layout import NEEDS
from .observation import needs_index
from .stakes import write_hauls, write_stakes
from .state import Bytes, Floats, Ints, Row, Rows
from .views import FIRST_DISCARD, discards_made, known_discards, unseen_cards

_THIRD = 1 / 3


@kernel
def _in_play(row: Row, seat: int) -> int:
    """The cards that the seat does not know to be played or discarded."""
    return row[s.DECK] & ~(s.cards_played(row) | known_discards(row, seat))


@kernel
def _place_of(card: int, in_play: int) -> int:
    """A card's place: the number of higher cards of its suit that are in play."""
    return count(in_play & above(card))


@kernel
def _has_marriage(row: Row, cards: int, suit: int) -> bool:
    return has(unmarried(row), suit) and count(cards & halves_of(suit)) == 2


@kernel
def _write_places(row: Row, seat: int, out: Bytes) -> None:
    """Write each action's slot among a network's logits.

    Adjacent cards of the hand are equivalent, and share a slot, if they are worth no points and do the same to this
    trick.
    """
    hand, in_play = row[s.HANDS + seat], _in_play(row, seat)
    for suit in range(SUITS):
        first, place, higher = SUIT_SLOTS * suit, 0, s.NOBODY
        for rank in range(RANKS - 1, -1, -1):
            card = RANKS * suit + rank
            out[card] = first + min(place, RANKS - 1)
            if has(in_play, card):
                low = rank < JACK and has(hand, card)
                if low and higher != s.NOBODY and has(row[s.HEADING], card) == has(row[s.HEADING], higher):
                    out[card] = out[higher]
                place, higher = place + 1, card if low else s.NOBODY
        out[MARRY + suit], out[ASK_HALF + suit] = first + RANKS, first + RANKS + 1
    out[ASK_WHOLE], out[NO], out[YES] = SUITS_SLOTS, SUITS_SLOTS + 1, SUITS_SLOTS + 2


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
    """Write the features of each suit that are by place, and the beliefs about its lengths and voids."""
    (a, b, c), sizes = possible_piles(row, seat)
    x, y, z = pile_weights((a, b, c), sizes)
    hand, in_play, heading = row[s.HANDS + seat], _in_play(row, seat), row[s.HEADING]
    for suit in range(SUITS):
        cards = in_play & suit_cards(suit)
        out[suit, IN_SUIT.counts] = count(cards) * _THIRD
        out[suit, IN_SUIT.counts + 1] = count(cards >> (highest(cards & ~hand) + 1)) * _THIRD
        out[suit, IN_SUIT.counts + 2] = count(row[s.LEADS] & suit_cards(suit)) * _THIRD
        out[suit, IN_SUIT.lengths], out[suit, IN_SUIT.voids] = count(hand & cards) * _THIRD, hand & cards == 0
        lengths, voids = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
        for place in range(count(cards)):
            card = highest(cards)
            cards ^= 1 << card
            in_a, in_b, in_c = x * has(a, card), y * has(b, card), z * has(c, card)
            share = 1 / (in_a + in_b + in_c + 1e-30)
            beliefs = (in_a * share, in_b * share, in_c * share)
            for pile in range(PILES):
                out[suit, IN_SUIT.beliefs + RANKS * pile + place] = beliefs[pile]
            lengths = (lengths[0] + beliefs[0], lengths[1] + beliefs[1], lengths[2] + beliefs[2])
            voids = (voids[0] * (1 - beliefs[0]), voids[1] * (1 - beliefs[1]), voids[2] * (1 - beliefs[2]))
            out[suit, IN_SUIT.hand + place], out[suit, IN_SUIT.heading + place] = has(hand, card), has(heading, card)
            out[suit, IN_SUIT.mattis + place] = has(MATTIS, card)
            out[suit, IN_SUIT.courts + place] = court_points(1 << card) / 4
        for pile in range(PILES):
            out[suit, IN_SUIT.lengths + 1 + pile] = lengths[pile] * _THIRD
            out[suit, IN_SUIT.voids + 1 + pile] = voids[pile]
        if _has_marriage(row, in_play, suit):
            _write_marriage(row, seat, suit, _place_of(RANKS * suit + KING, in_play), out)


@kernel
def _write_plays(row: Row, seat: int, out: Floats) -> None:
    """Write the history of play: who played, led, threw off or fed each card."""
    players, led, in_trick, discards_end = row[s.PLAYERS], 0, 0, FIRST_DISCARD + discards_made(row)
    for index in range(row[s.MOVE_COUNT]):
        card, player = s.action_of_move(row, index), s.seat_of_move(row, index)
        if card >= CARDS or FIRST_DISCARD <= index < discards_end:
            continue
        suit, place = suit_of(card), s.relative(player, seat, players)
        rank, led = card - RANKS * suit, led if in_trick else suit
        out[suit, IN_SUIT.played + RANKS * place + rank] = 1
        out[suit, IN_SUIT.fed + rank] = has(row[s.WON + s.side_of(row, player)], card)
        if in_trick == 0 or suit != led:
            out[suit, (IN_SUIT.thrown if in_trick else IN_SUIT.leads) + rank] = 1
            for each in range(SUITS):
                out[each, (IN_SUIT.last_thrown if in_trick else IN_SUIT.last_led) + place] = each == suit
        in_trick = s.wrap(in_trick + 1, players)


@kernel
def _write_roles(row: Row, seat: int, out: Floats) -> None:
    for suit in range(SUITS):
        cards = suit_cards(suit)
        out[suit, IN_SUIT.roles] = row[s.TRUMPS] == cards
        out[suit, IN_SUIT.roles + 1] = row[s.SUIT_LED] == cards
        out[suit, IN_SUIT.roles + 2] = row[s.SUIT_DUE] == cards
        out[suit, IN_SUIT.roles + 3] = row[s.PHASE] == s.ANSWER_HALF and row[s.SUIT_ASKED] == suit
        out[suit, IN_SUIT.roles + 4] = s.open_actions(row, seat) & cards != 0
        for place in range(row[s.PLAYERS]):
            other = s.wrap(seat + place, row[s.PLAYERS])
            out[suit, IN_SUIT.asked_half + place] = has(row[s.ASKED_HALF + other], suit)
            out[suit, IN_SUIT.holds_half + place] = has(row[s.HOLDS_HALF + other], suit)
        for place in range(row[s.SIDES]):
            side = s.wrap(s.side_of(row, seat) + place, row[s.SIDES])
            out[suit, IN_SUIT.married + place] = has(row[s.MARRIED + side], suit)


@kernel
def _write_deal(row: Row, seat: int, out: Floats) -> None:
    players = row[s.PLAYERS]
    for place in range(row[s.SIDES]):
        side = s.wrap(s.side_of(row, seat) + place, row[s.SIDES])
        out[IN_DEAL.has_trick + place] = row[s.WON + side] != 0
        out[IN_DEAL.needs + NEEDS * place + needs_index(row, side)] = 1
    for place in range(players):
        other = s.wrap(seat + place, players)
        out[IN_DEAL.turn + place] = other == row[s.TURN] and row[s.PHASE] != s.OVER
        out[IN_DEAL.leader + place], out[IN_DEAL.taker + place] = other == row[s.LEADER], other == row[s.TAKER]
        out[IN_DEAL.winning + place] = other == row[s.WINNING] and row[s.TRICK] != 0
        out[IN_DEAL.forehand + place] = other == row[s.FOREHAND]
        out[IN_DEAL.asked_whole + place] = has(row[s.ASKED_WHOLE], other)
        out[IN_DEAL.denied_whole + place] = has(row[s.DENIED_WHOLE], other)
    for left in range(MAX_TRICKS):
        out[IN_DEAL.tricks_left + left] = row[s.HAND_SIZE] - row[s.TRICKS_DONE] > left
    out[IN_DEAL.carry], out[IN_DEAL.has_trumps] = min(row[s.CARRY], 3), row[s.TRUMPS] != 0
    out[IN_DEAL.phase + row[s.PHASE]] = out[IN_DEAL.counting + row[s.COUNTING]] = 1
    out[IN_DEAL.deck + ((count(row[s.DECK]) - 28) >> 2)] = 1
    out[IN_DEAL.must_trump], out[IN_DEAL.ace_spade_lead] = row[s.MUST_TRUMP], row[s.ACE_SPADE_LEAD]


@kernel
def _clear(out: Floats, size: int) -> None:
    for at in range(size):
        out[at] = 0


@kernel(nogil=True)
def encode_insights(
    rows: Rows, seats: Ints, two_sides: Floats, three_sides: Floats, suits: Floats, deals: Floats, places: Bytes
) -> None:
    """Write each view's insight. `two_sides` and `three_sides` are the tables of match equity."""
    for i in range(len(rows)):
        row, seat = rows[i], seats[i]
        for suit in range(SUITS):
            _clear(suits[i, suit], SUIT_SIZE)
        _clear(deals[i], DEAL_SIZE)
        _write_places(row, seat, places[i])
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
        row, seat, players, out = rows[i], seats[i], rows[i, s.PLAYERS], hidden[i]
        in_play, rest = _in_play(row, seat), unseen_cards(row, seat)
        for suit in range(SUITS):
            _clear(out[suit], HIDDEN_SIZE)
            for side in range(2 if players == 4 else 0):
                one = s.wrap(seat + side, players)
                both = row[s.HANDS + one] | row[s.HANDS + s.partner_of(one)]
                out[suit, IN_HIDDEN.shared + side] = _has_marriage(row, both, suit)
        for pile in range(PILES):
            cards = rest if pile == PILES - 1 else row[s.HANDS + s.wrap(seat + pile + 1, players)]
            rest ^= cards
            for suit in range(SUITS):
                out[suit, IN_HIDDEN.lengths + pile] = count(cards & suit_cards(suit)) * _THIRD
                out[suit, IN_HIDDEN.voids + pile] = cards & suit_cards(suit) == 0
                out[suit, IN_HIDDEN.wholes + pile] = _has_marriage(row, cards, suit)
            while cards:
                card = lowest(cards)
                out[suit_of(card), IN_HIDDEN.holders + RANKS * pile + _place_of(card, in_play)] = 1
                cards = without_lowest(cards)
