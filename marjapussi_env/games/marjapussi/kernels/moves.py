"""What each action does to the row."""

from marjapussi_env.engine.bits import count, has
from marjapussi_env.engine.cards import (
    ASK_HALF,
    ASK_WHOLE,
    CARDS,
    CLUB_ACE,
    HALVES,
    MARRY,
    YES,
    halves_of,
    suit_cards,
    suit_of,
)
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.tricks import add_to_trick, shown_lacking, take_trick

from . import state as s
from .dealing import forehand_was_dealt_club_ace
from .legality import duties, legal_actions
from .scoring import score_deal
from .state import Row


@kernel
def _take_widow(row: Row, seat: int) -> None:
    row[s.TAKER], row[s.PHASE], row[s.DISCARDS_DUE] = seat, s.DISCARD, s.widow_size(row)
    row[s.HANDS + seat] |= row[s.WIDOW]
    # The widow may fill any gap that the first trick showed, except with an ace known to be elsewhere.
    row[s.TAKER_LACKED] = row[s.LACKS + seat]
    row[s.LACKS + seat] &= forehand_was_dealt_club_ace(row) << CLUB_ACE


@kernel
def _finish_trick(row: Row) -> None:
    take_trick(row)
    row[s.PHASE] = s.OVER if row[s.TRICKS_DONE] == row[s.HAND_SIZE] else s.DECLARE
    if row[s.TRICKS_DONE] == 1 and row[s.PLAYERS] == 3:
        _take_widow(row, row[s.LEADER])


@kernel
def _note_what_card_shows(row: Row, seat: int, card: int) -> None:
    """Update the public knowledge of the seat's hand with what playing this card reveals."""
    suit, is_half = suit_of(card), HALVES >> card & 1
    rules_out_other_half = is_half & s.suits_not_wed(row, seat) >> suit
    row[s.LACKS + seat] |= shown_lacking(duties(row), card) | halves_of(suit) * rules_out_other_half
    row[s.HOLDS_HALF + seat] &= ~(is_half << suit)


@kernel
def _play_card(row: Row, seat: int, card: int) -> None:
    _note_what_card_shows(row, seat, card)
    add_to_trick(row, seat, card, row[s.PHASE] != s.FOLLOW)
    row[s.PHASE], row[s.SUIT_DUE] = s.FOLLOW, 0
    if count(row[s.TRICK]) == row[s.PLAYERS]:
        _finish_trick(row)


@kernel
def _discard(row: Row, seat: int, card: int) -> None:
    row[s.HANDS + seat] ^= 1 << card
    row[s.DISCARDS] |= 1 << card
    row[s.DISCARDS_DUE] -= 1
    if row[s.DISCARDS_DUE] == 0:
        row[s.PHASE] = s.DECLARE


@kernel
def _marry(row: Row, suit: int, holders: int) -> None:
    """Marry a suit for the trick's winner. `holders` is the set of seats that have its king and queen."""
    side = s.side_of(row, row[s.LEADER])
    row[s.MARRIED + side] |= 1 << suit
    if row[s.TRUMPS] == 0:
        row[s.TRUMPS], row[s.TRUMPS_SIDE] = suit_cards(suit), side
    else:
        row[s.SUIT_DUE] = suit_cards(suit)
    for seat in range(row[s.PLAYERS]):
        if not has(holders, seat):
            row[s.LACKS + seat] |= halves_of(suit)


@kernel
def _speak(row: Row, seat: int, action: int) -> None:
    """Make a declaration, a question or an answer."""
    leader, asked = row[s.LEADER], row[s.SUIT_ASKED]
    turn, phase = leader, s.LEAD
    if action < ASK_WHOLE:
        row[s.NAMED + seat] |= 1 << (action - MARRY)
        _marry(row, action - MARRY, 1 << seat)
    elif action == ASK_WHOLE:
        row[s.ASKED_WHOLE] |= 1 << seat
        turn, phase = s.partner_of(seat), s.ANSWER_WHOLE
    elif row[s.PHASE] == s.ANSWER_WHOLE:
        row[s.DENIED_WHOLE] |= 1 << seat
        phase = s.AFTER_NO
    elif row[s.PHASE] == s.AFTER_NO:
        row[s.SUIT_ASKED] = action - ASK_HALF
        row[s.ASKED_HALF + seat] |= 1 << (action - ASK_HALF)
        row[s.HOLDS_HALF + seat] |= 1 << (action - ASK_HALF)
        turn, phase = s.partner_of(seat), s.ANSWER_HALF
    elif action == YES:
        row[s.HOLDS_HALF + seat] |= 1 << asked
        _marry(row, asked, 1 << seat | 1 << leader)
    else:
        row[s.LACKS + seat] |= halves_of(asked)
    row[s.TURN], row[s.PHASE] = turn, phase


@kernel
def move(row: Row, action: int) -> bool:
    """Make a legal move, and return whether it ended the deal. An ended deal is scored and stays in the row."""
    seat = row[s.TURN]
    s.write_move(row, row[s.MOVE_COUNT], seat, action)
    row[s.MOVE_COUNT] += 1
    if action >= CARDS:
        _speak(row, seat, action)
    elif row[s.PHASE] == s.DISCARD:
        _discard(row, seat, action)
    else:
        _play_card(row, seat, action)
    if row[s.PHASE] == s.OVER:
        score_deal(row)
        return True
    row[s.LEGAL] = legal_actions(row)
    return False
